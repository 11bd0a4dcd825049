import type { Adapter } from 'chat';
import { requestError } from '../../core/errors.js';
import type { ChannelHost } from '../../core/host.js';
import { keepAnswers } from '../../platforms/adapter-error.js';
import type { Patches, StateWatch, Undelivered } from '../../platforms/patches.js';

type Settings = { channel: { name: string }; report: (error: Error) => void; host?: ChannelHost };
type Wrapped = { name: string; adapter: Adapter; patches: Patches };

/** Applies an adapter's workarounds, and reports where the adapter does not behave as they expect. */
export class Workarounds implements StateWatch {
  readonly #wrapped: Wrapped;
  readonly #reported = new Set<string>();
  #hidMark = false;
  #settings?: Settings;

  constructor(wrapped: Wrapped) {
    const { adapter, patches } = wrapped;
    this.#wrapped = wrapped;
    patches.apply?.(adapter);
    if (patches.losesAnswers) keepAnswers(adapter);
  }

  reportTo(settings: Settings): void {
    this.#settings = settings;
  }

  hidMark(): void {
    this.#hidMark = true;
  }

  /** Checks that the adapter's duplicate mark was intercepted. It sets that before it hands a message over. */
  checkMark(): void {
    if (!this.#wrapped.patches.marksEvents || this.#hidMark) return;
    this.reportMismatch('it does not mark events under the known state key, so it may drop a redelivery');
  }

  reportMismatch(how: string): void {
    if (this.#reported.has(how)) return;
    this.#reported.add(how);
    this.report(`a workaround no longer fits, since ${how}. Install a tested version of the adapter`);
  }

  /** Resolves to false if the message could not be marked in its transcript. */
  async reportUndelivered({
    code,
    messageId,
    advice = "The platform's log may say why",
  }: Undelivered): Promise<boolean> {
    const named = Number.isInteger(code) ? ` (${code})` : '';
    this.report(`the platform accepted a message, and could not deliver it${named}. ${advice}`, { code, messageId });
    try {
      if (typeof messageId === 'string') await this.#settings?.host?.markUndelivered?.(this.#wrapped.name, messageId);
      return true;
    } catch (cause) {
      this.report('an undelivered message could not be marked in its transcript', cause);
      return false;
    }
  }

  report(problem: string, cause?: unknown): void {
    const message = `Channel "${this.#settings?.channel.name}", adapter "${this.#wrapped.name}": ${problem}.`;
    this.#settings?.report(requestError(message, { cause }));
  }
}
