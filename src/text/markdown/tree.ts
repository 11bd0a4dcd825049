export type Mark = 'bold' | 'italic' | 'strike';

/** A stretch of text in one style. Styles are flags, not nodes, so spans never nest. A line break is a `\n`. */
export type Span = { text: string; code?: true; href?: string } & { [Name in Mark]?: true };

export type ListItem = { checked?: boolean; blocks: Block[] };
export type Alignment = 'left' | 'center' | 'right' | undefined;

export type Block =
  | { type: 'paragraph'; spans: Span[] }
  | { type: 'heading'; level: number; spans: Span[] }
  | { type: 'code'; language: string; text: string }
  | { type: 'quote'; blocks: Block[] }
  /** `start` is the first number of a numbered list, which counts up by one. Where the writer's numbers jump, a new list starts. */
  | { type: 'list'; start?: number; items: ListItem[] }
  /** Its first row is the head. */
  | { type: 'table'; align: Alignment[]; rows: Span[][][] }
  | { type: 'rule' };
