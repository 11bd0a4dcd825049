import { defuse, defuseMentions } from '../../text/escapes.js';
import { endUrls } from '../../text/markdown/autolink.js';
import type { Block } from '../../text/markdown/tree.js';
import { type Dialect, isOwnLabel, PLAIN, writeBlocks } from '../../text/markdown/write.js';
import { isLinkable } from './links.js';

type Style = { type: string; url?: string; language?: string };
type Entity = Style & { offset: number; length: number };

/** Telegram ignores any more, which would lose a link's URL and let a name in code ping. */
const MAX_ENTITIES = 100;
/** The styles that a text does without, in this order, until it has few enough entities. */
const DROPPED_STYLES = [['bold', 'italic', 'strikethrough', 'blockquote'], ['text_link'], ['code'], ['pre']];

// Noncharacters mark where an entity starts, with its number, and where it ends.
const RESERVED = /[\uFDD0-\uFDD2]/g;
const BOUNDARY = /\uFDD0(\d+)\uFDD1|\uFDD2/;

/** A text with entities beside it: that needs no escapes, and no markup in it can be malformed. */
export function toEntities(blocks: Block[]) {
  const without = new Set<string>();
  const written = write(blocks, without);
  for (const types of DROPPED_STYLES) {
    if (written.markup.filter(({ type }) => !without.has(type)).length <= MAX_ENTITIES) break;
    for (const type of types) without.add(type);
  }
  return without.size > 0 ? write(blocks, without) : written;
}

function write(blocks: Block[], without: Set<string>) {
  const styles: Style[] = [];
  const styled = (style: Style, inner: string) =>
    without.has(style.type) || !inner ? inner : `\uFDD0${styles.push(style) - 1}\uFDD1${inner}\uFDD2`;
  const code = (style: Style, text: string) => (without.has(style.type) ? prose(text) : styled(style, clean(text)));
  const dialect: Dialect = {
    text: (text) =>
      endUrls(text, prose, (url) => (isLinkable(url) ? styled({ type: 'text_link', url }, prose(url)) : prose(url))),
    code: (text) => code({ type: 'code' }, text),
    codeBlock: (text, language) => code({ type: 'pre', ...(language && { language }) }, text),
    mark: (mark, inner) => styled({ type: mark === 'strike' ? 'strikethrough' : mark }, inner),
    // A link cannot hold code, so its label is written anew.
    link: (_, url, text) =>
      without.has('text_link') || isOwnLabel(text, url) || !isLinkable(url)
        ? prose(PLAIN.link(text, url, text))
        : styled({ type: 'text_link', url }, prose(text)),
    quote: (inner) => styled({ type: 'blockquote' }, inner),
  };
  return takeEntities(writeBlocks(blocks, dialect), styles);
}

function takeEntities(marked: string, styles: Style[]) {
  const entities: Entity[] = [];
  const open: Entity[] = [];
  let text = '';
  for (const [index, piece] of (marked.split(BOUNDARY) as (string | undefined)[]).entries()) {
    if (index % 2 === 0) text += piece;
    else if (piece) {
      const entity = { offset: text.length, length: 0, ...(styles[Number(piece)] as Style) };
      // Quotes cannot be nested.
      if (!open.some(({ type }) => type === entity.type)) entities.push(entity);
      open.push(entity);
    } else {
      const entity = open.pop() as Entity;
      entity.length = text.length - entity.offset;
    }
  }
  return { text, markup: entities };
}

function clean(text: string): string {
  return text.replace(RESERVED, '\uFFFD');
}

/** Telegram finds a mention across styles, so a last `@` could join what follows. */
function prose(text: string): string {
  return defuse(defuseMentions(clean(text)), /@$/);
}
