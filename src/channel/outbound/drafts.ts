import { CHAT_TEXT_MAX_CHARS } from '../../core/constants.js';
import { ValidationError } from '../../core/errors.js';
import type { Button, Extras } from '../../core/outgoing.js';
import type { Draft } from '../../platforms/outbound.js';
import { checkTextOnly } from '../../steps/outbound/text-only.js';
import { parseMarkdown } from '../../text/markdown/parse.js';
import { toPlainText } from '../../text/plain.js';
import type { Link } from '../link.js';

export interface TextSettings {
  /** If false, the adapter rewrites a text as it likes, and the text is counted after that. */
  escapeText: boolean;
  /** Whether `platform.prepare` makes the posts. It gets a text unescaped, so the text is counted unescaped. */
  ownPost: boolean;
}

/** Markdown that is this many times the limit is refused without being parsed. */
const MARKUP_FACTOR = 4;

/** Converts a message for one adapter, and checks it against that platform's limits. */
export class Drafts {
  readonly maxChars: number;
  readonly #link: Link;
  readonly #settings: TextSettings;
  /** The latest conversion, since several steps ask about the same text in turn. */
  #last: { text: string; format?: string; buttons?: Button[]; drafts: Draft[] } | undefined;

  constructor(link: Link, settings: TextSettings) {
    this.maxChars = Math.min(CHAT_TEXT_MAX_CHARS, link.quirks.maxChars ?? Infinity, link.maxChars ?? Infinity);
    this.#link = link;
    this.#settings = settings;
  }

  /** The ways to send a text, the best first: with its markup, and plain in case the platform rejects that. */
  of(text: string, { format, buttons }: Extras): Draft[] {
    const last = this.#last;
    if (last?.text === text && last.format === format && last.buttons === buttons) return last.drafts;
    this.#last = { text, format, buttons, drafts: this.#draft(text, format, buttons ?? []) };
    return this.#last.drafts;
  }

  fits(text: string, like: Extras): boolean {
    if (text.length > this.maxChars * (like.format === 'markdown' ? MARKUP_FACTOR : 1)) return false;
    return this.#settings.ownPost ? toPlainText(text, like).length <= this.maxChars : this.fitsAsSent(text, like);
  }

  fitsAsSent(text: string, like: Extras): boolean {
    const { adapter, quirks } = this.#link;
    return this.of(text, like).every(({ text, kind, buttons }) => {
      const limit = (buttons.length > 0 && quirks.buttons?.maxChars) || this.maxChars;
      return ((kind === 'raw' && quirks.rewrite?.(text, adapter)) || text).length <= Math.min(limit, this.maxChars);
    });
  }

  check(extras: Extras, threadId: string): void {
    if (this.#settings.ownPost) checkTextOnly(extras);
    const { name, quirks } = this.#link;
    const refuse = (what: string, problem: string | undefined) => {
      if (problem)
        throw new ValidationError(`${what} cannot be sent on adapter "${name}": ${problem}. Nothing was sent.`);
    };
    for (const file of extras.files ?? []) {
      refuse('A file', quirks.files ? quirks.files.problem(file, threadId) : 'it takes no files, so send a link');
    }
    const buttons = (extras.buttons ?? []).filter((button) => this.#isNative(button));
    if (buttons.length === 0) return;
    refuse('The buttons', quirks.buttons ? quirks.buttons.problem(buttons) : 'it has none, and only links become text');
  }

  #isNative(button: Button): boolean {
    return 'id' in button || this.#link.quirks.buttons?.links === true;
  }

  #draft(source: string, format: Extras['format'], all: Button[]): Draft[] {
    const { quirks } = this.#link;
    const buttons = all.filter((button) => this.#isNative(button));
    const links = all.filter((button) => !this.#isNative(button));
    const blocks = format === 'markdown' ? parseMarkdown(source) : undefined;
    const text = toPlainText(source, { format, buttons: links }, blocks);
    const plain: Draft =
      quirks.escape && (this.#settings.escapeText || blocks)
        ? { kind: 'escaped', text: quirks.escape(text), buttons }
        : { kind: 'raw', text, buttons };
    if (!blocks || !quirks.markdown) return [plain];

    if (links.length > 0) blocks.push({ type: 'paragraph', spans: links.flatMap(asSpans) });
    const styled = quirks.markdown(blocks, source);
    return styled.text.trim() ? [{ kind: 'markdown', buttons, ...styled }, plain] : [plain];
  }
}

function asSpans(button: Button, index: number) {
  const url = 'url' in button ? new URL(button.url).href : '';
  return [{ text: `${index > 0 ? '\n' : ''}${button.label}: ` }, { text: url, href: url }];
}
