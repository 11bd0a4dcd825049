/** Invisible characters, and those that reorder text, could make one amount read as another. */
const HIDDEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu;

/** Spells out what a reader would not see. */
export function reveal(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}
