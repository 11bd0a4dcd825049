/** It does not show, and it ends a mention or a tag. */
const ZERO_WIDTH_SPACE = '\u200B';

// A link may start only where a word does, which keeps every search linear.
const LINK_START = String.raw`(?<![a-z\d.+-])(?:[a-z\d.+-]+://|[a-z\d.-]+\.[a-z]{2,}(?::\d+)?[/?#])`;
/** A URL, with or without its scheme. */
export const LINK = new RegExp(`${LINK_START}[^\\s<>\`]*`, 'giu');
const IN_EMAIL = String.raw`(?<=[\p{L}\p{M}\p{N}][_+-]{0,3})@[\p{L}\p{M}\p{N}-]+\.\p{L}`;
const MENTION = new RegExp(String.raw`(?<![a-z\d])(?!${IN_EMAIL})@(?=\S)`, 'giu');
const CODE = /```[^]*?(?:```|$)|`[^`\n]*`/g;
const TAG = /<(?=[a-z!/?])(?!https?:\/\/)/gi;
const ENTITY = /&(?=#?\w+;)/g;

/** Applies `escape` to the stretches of a text that `kept` does not match. */
export function outside(kept: RegExp, text: string, escape: (stretch: string) => string): string {
  let escaped = '';
  let done = 0;
  for (const { 0: found, index } of text.matchAll(kept)) {
    escaped += escape(text.slice(done, index)) + found;
    done = index + found.length;
  }
  return escaped + escape(text.slice(done));
}

/** Puts a zero-width space after each match. */
export function defuse(text: string, pattern: RegExp): string {
  return text.replace(pattern, `$&${ZERO_WIDTH_SPACE}`);
}

/** Every adapter expands `{{emoji:name}}`. */
export function defuseEmoji(text: string): string {
  return defuse(text, /\{(?=\{emoji:)/gi);
}

/** Defuses each `@` that starts a word. Links and e-mail addresses stay as they are. */
export function defuseMentions(text: string, links = LINK): string {
  return text.includes('@') ? outside(links, text, (stretch) => defuse(stretch, MENTION)) : text;
}

/** Markdown drops what looks like a tag and decodes what looks like an entity, except in code. */
export function defuseHtml(text: string): string {
  return outside(CODE, text, (prose) => outside(LINK, defuse(prose, TAG), (stretch) => defuse(stretch, ENTITY)));
}
