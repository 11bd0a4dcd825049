// No pattern here reads past the next `<`, so each takes linear time.

const CHARACTERS: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

/** Teams marks mentions and writes entities even in plain text. */
export function readPlain(text: string): string {
  return decode(readMentions(text));
}

/** Keeps mentions, link targets, code and line breaks as Markdown, and drops other tags. */
export function readHtml(html: string): string {
  const text = readMentions(html)
    .replace(/<a\s([^<>]*)>([^<]*)<\/a>/gi, (_, attributes: string, label: string) => {
      const target = /href="([^"]*)"/i.exec(attributes)?.[1] ?? label;
      return target === label ? label : `[${label}](${target})`;
    })
    .replace(/<code>([^<]*)<\/code>/gi, '`$1`')
    .replace(/<br ?\/?>|<\/(?:p|div|li|pre)>/gi, '\n')
    .replace(/<\/?[a-z][^<>]*>/gi, '');
  return decode(text);
}

function readMentions(text: string): string {
  return text.replace(/<at(?: [^<>]*)?>([^<]*)<\/at>/gi, '@$1');
}

function decode(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name: string) => CHARACTERS[name] as string).trim();
}
