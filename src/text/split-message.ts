import { type Extras, type Prose, paragraphs } from '../core/outgoing.js';
import { markdownParts } from './markdown/parts.js';
import { textParts } from './text-parts.js';

/** An outbound context is one. Without `fits`, a text fits if it has at most `maxChars`. */
type Limit = { maxChars: number; fits?: (text: string, like: Extras) => boolean };

/** Cuts a message into parts that fit. The first has the title and the files, and the last the buttons. */
export function* splitMessage<M extends Prose & Extras>(message: M, limit: Limit): Generator<M> {
  const { title, files, buttons, ...rest } = message;
  const heading = title ? `${title}\n\n` : '';
  let index = 0;
  for (const { text, isLast } of cutText(message, heading.length, limit)) {
    const isFirst = index++ === 0;
    const hasTitle = isFirst && title && text.startsWith(heading) && text !== heading;
    yield {
      ...rest,
      ...(hasTitle ? { title, body: text.slice(heading.length) } : { body: text }),
      ...(files && isFirst && { files }),
      ...(buttons && isLast && { buttons }),
    } as M;
  }
}

function* cutText({ title, body, format, buttons }: Prose & Extras, bodyStart: number, limit: Limit) {
  const { maxChars } = limit;
  const fits = (text: string, like: Extras) => limit.fits?.(text, like) ?? text.length <= maxChars;
  const cut = (text: string, bodyStart: number, like: Extras) => {
    const limit = { maxChars, fits: (part: string) => fits(part, like) };
    return format === 'markdown' ? markdownParts(text, limit) : textParts(text, bodyStart, limit);
  };

  let last: string | undefined;
  for (const text of cut(paragraphs(title, body), bodyStart, { format })) {
    if (last !== undefined) {
      yield { text: last, isLast: false };
      bodyStart = 0;
    }
    last = text;
  }
  if (last === undefined) return;
  // Beside buttons, a platform may take less text.
  const ending =
    buttons?.length && !fits(last, { format, buttons }) ? [...cut(last, bodyStart, { format, buttons })] : [last];
  for (const [index, text] of ending.entries()) yield { text, isLast: index === ending.length - 1 };
}
