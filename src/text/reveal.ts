/** The flags of England, Scotland and Wales are spelled in invisible tags. Any other run of tags could carry a message. */
const FLAG = String.raw`\p{RGI_Emoji_Tag_Sequence}`;
/** Invisible characters, and those that reorder text, could make one amount read as another. */
const HIDDEN = String.raw`(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]`;
const FLAG_OR_HIDDEN = new RegExp(`(${FLAG})|${HIDDEN}`, 'gv');

/** Spells out what a reader would not see. */
export function reveal(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(FLAG_OR_HIDDEN, (hidden, flag?: string) => flag ?? `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
