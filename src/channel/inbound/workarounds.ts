import { requestError } from '../../core/errors.js';
import type { ChannelHost } from '../../core/host.js';
import type { StateWatch, Undelivered } from '../../platforms/patches.js';

type Settings = { channel: { name: string }; report: (error: Error) => void; host?: ChannelHost };

/** Reports an adapter's problems, such as where it does not behave as its workarounds expect. */
export class Workarounds implements StateWatch {
  /** Set by the channel that owns the adapter. */
  settings?: Settings;
  readonly #name: string;
  readonly #reported = new Set<string>();
  #hidMark = false;

  constructor(adapterName: string) {
    this.#name = adapterName;
  }

  hidMark(): void {
    this.#hidMark = true;
  }

  /** Checks that the adapter's duplicate mark was intercepted. It sets that before it hands a message over. */
  checkMark(): void {
    if (this.#hidMark) return;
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
      if (typeof messageId === 'string') await this.settings?.host?.markUndelivered?.(this.#name, messageId);
      return true;
    } catch (cause) {
      this.report('an undelivered message could not be marked in its transcript', cause);
      return false;
    }
  }

  report(problem: string, cause?: unknown): void {
    const message = `Channel "${this.settings?.channel.name}", adapter "${this.#name}": ${problem}.`;
    this.settings?.report(requestError(message, { cause }));
  }
}
