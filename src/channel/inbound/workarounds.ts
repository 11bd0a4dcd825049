import { CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError } from '../../core/errors.js';
import type { StateWatch } from '../../platforms/inbound.js';
import { missedBy } from '../../platforms/wrap.js';
import type { Link } from '../ingress.js';

/** Every real adapter has all three. Two will do, so that one renamed member does not pass it off as a test double. */
const REAL_MEMBERS = ['chat', 'logger', 'formatConverter'];

/** Applies an adapter's workarounds, and reports where the adapter does not behave as they expect. */
export class Fit implements StateWatch {
  readonly #link: Pick<Link, 'name' | 'adapter' | 'quirks'>;
  readonly #isReal: boolean;
  readonly #missing: string[];
  readonly #reported = new Set<string>();
  #hidMark = false;
  #channel?: { name: string; report: (error: Error) => void };

  constructor(link: Pick<Link, 'name' | 'adapter' | 'quirks'>) {
    const { adapter, quirks } = link;
    this.#link = link;
    this.#isReal = REAL_MEMBERS.filter((member) => member in adapter).length >= 2;
    const unwrapped = missedBy(() => {
      quirks.patch?.(adapter);
      quirks.patchSending?.(adapter);
    });
    this.#missing = [...new Set([...unwrapped, ...(quirks.reads ?? []).filter((member) => !(member in adapter))])];
  }

  reportTo(name: string, report: (error: Error) => void): void {
    this.#channel = { name, report };
  }

  checkMembers(): void {
    if (this.#missing.length > 0) this.misfit(`it has no ${this.#missing.join(', ')}`);
  }

  hidMark(): void {
    this.#hidMark = true;
  }

  /** Call it once a webhook has handed a message over: by then the adapter has marked the event. */
  checkMark(): void {
    if (!this.#link.quirks.marksEvents || this.#hidMark) return;
    this.misfit('it does not mark events under the known state key, so it may drop a redelivery');
  }

  misfit(how: string): void {
    if (!this.#isReal || this.#reported.has(how)) return;
    this.#reported.add(how);
    this.report(`a workaround no longer fits, since ${how}. Install a tested version of the adapter`);
  }

  report(problem: string): void {
    const message = `Channel "${this.#channel?.name}", adapter "${this.#link.name}": ${problem}.`;
    this.#channel?.report(new ChatError(CHAT_REQUEST_ERROR_CODE, message));
  }
}
