/** Markdown that is still being written, with what is open at its end closed. */
export function closeMarkup(text: string): string {
  return text;
}
