import { parseMarkdown } from 'chat';
import { ValidationError } from '../../core/errors.js';
import type { Button, Extras } from '../../core/outgoing.js';
import { blocksOf } from '../../platforms/draft.js';
import { buttonsProblem, fileProblem } from '../../platforms/limits.js';
import type { Draft } from '../../platforms/profile.js';
import { checkTextOnly } from '../../steps/outbound/prepare.js';
import { commonMark, escapeMarkdown } from '../../text/markdown/commonmark.js';
import type { Block } from '../../text/markdown/tree.js';
import { writeBlocks } from '../../text/markdown/write.js';
import { toPlainText } from '../../text/plain.js';
import type { Link } from '../link.js';
import type { ChatChannelOptions } from '../options.js';

/** Markdown that is this many times the limit is refused without being parsed. */
const MARKUP_FACTOR = 4;

/** Converts a message for one adapter, and checks it against that platform's limits. */
export class Drafts {
  readonly #link: Link;
  /** If false, the adapter rewrites a text as it likes, and the text is counted after that. */
  readonly #escapeText: boolean;
  /** Whether `platform.prepare` makes the posts. It gets a text unescaped, so the text is counted unescaped. */
  readonly usesPrepare: boolean;
  /** The latest conversion, since several steps ask about the same text in turn. */
  #last: { text: string; format?: string; buttons?: Button[]; drafts: Draft[] } | undefined;

  constructor(link: Link, { escapeText = true, platform }: ChatChannelOptions) {
    this.#link = link;
    this.#escapeText = escapeText;
    this.usesPrepare = Boolean(platform?.prepare);
  }

  /** The ways to send a text, the best first: with its markup, and plain in case the platform rejects that. */
  of(text: string, { format, buttons }: Extras): Draft[] {
    const last = this.#last;
    if (last?.text === text && last.format === format && last.buttons === buttons) return last.drafts;
    this.#last = { text, format, buttons, drafts: this.#draft(text, format, buttons ?? []) };
    return this.#last.drafts;
  }

  fits(text: string, like: Extras): boolean {
    const { maxChars } = this.#link.profile;
    if (text.length > maxChars * (like.format === 'markdown' ? MARKUP_FACTOR : 1)) return false;
    return this.usesPrepare ? toPlainText(text, like).length <= maxChars : this.fitsAsSent(text, like);
  }

  fitsAsSent(text: string, like: Extras): boolean {
    const { adapter, profile, patches } = this.#link;
    return this.of(text, like).every(({ text, kind, buttons }) => {
      const limit = Math.min((buttons.length > 0 && profile.buttons?.textChars) || Infinity, profile.maxChars);
      if (kind === 'raw' && patches.rewrite) return (patches.rewrite(text, adapter) || text).length <= limit;
      const isRewritten = profile.sdkMarkdown && (kind === 'markdown' || buttons.length > 0);
      return (
        text.length <= limit && (!isRewritten || (adapter.renderFormatted?.(parseMarkdown(text)) ?? '').length <= limit)
      );
    });
  }

  takesQuestion(text: string, buttons: Button[]): boolean {
    const limits = this.#link.profile.buttons;
    const hasProblem = this.usesPrepare || limits?.questions === false || buttonsProblem(buttons, limits);
    return !hasProblem && this.fits(text, { buttons });
  }

  check(extras: Extras): void {
    if (this.usesPrepare) checkTextOnly(extras);
    const { name, profile } = this.#link;
    const refuse = (what: string, problem: string | undefined) => {
      if (problem)
        throw new ValidationError(`${what} cannot be sent on adapter "${name}": ${problem}. Nothing was sent.`);
    };
    for (const file of extras.files ?? []) refuse('A file', fileProblem(file, profile.files));
    const buttons = (extras.buttons ?? []).filter((button) => this.#isNative(button));
    if (buttons.length > 0) refuse('The buttons', buttonsProblem(buttons, profile.buttons));
  }

  #isNative(button: Button): boolean {
    const { links = true } = this.#link.profile.buttons ?? { links: false };
    return 'id' in button || (typeof links === 'function' ? links(button.url) : links);
  }

  #draft(source: string, format: Extras['format'], all: Button[]): Draft[] {
    const { escape, markdown, sdkMarkdown } = this.#link.profile;
    const buttons = all.filter((button) => this.#isNative(button));
    const links = all.filter((button) => !this.#isNative(button));
    const blocks = format === 'markdown' ? blocksOf(source) : undefined;
    const text = toPlainText(source, { format, buttons: links }, blocks);
    const plain: Draft =
      escape && (this.#escapeText || blocks)
        ? { kind: 'escaped', text: escape(text), buttons }
        : { kind: 'raw', text, buttons };
    // The SDK's card, which holds the buttons, reads its text as Markdown.
    if (sdkMarkdown && buttons.length > 0) plain.text = escapeMarkdown(plain.text);
    if (!blocks || !markdown) return [plain];

    // Written anew, since links that were only appended could land in a code block that was left open.
    const linkLines: Block = { type: 'paragraph', spans: links.flatMap(asSpans) };
    const written = markdown(links.length > 0 ? writeBlocks([...blocks, linkLines], commonMark()) : source);
    const styled = typeof written === 'string' ? { text: written } : written;
    return styled.text.trim() ? [{ kind: 'markdown', buttons, ...styled }, plain] : [plain];
  }
}

function asSpans(button: Button, index: number) {
  const url = 'url' in button ? new URL(button.url).href : '';
  return [{ text: `${index > 0 ? '\n' : ''}${button.label}: ` }, { text: url, href: url }];
}
