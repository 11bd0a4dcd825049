import { AsyncLocalStorage } from 'node:async_hooks';
import type { WebhookOptions } from 'chat';
import { readObject } from '../../platforms/json.js';
import type { Link } from '../link.js';

const current = new AsyncLocalStorage<Delivery>();
/** The webhooks that an adapter which `passesOptions` has yet to answer, by their `waitUntil`. */
const openWebhooks = new Map<unknown, Delivery>();

/** One webhook request, and the messages that the adapter hands over for it. */
export class Delivery {
  /** A GET verification is not signed, so nothing that it hands over can be trusted. */
  readonly isChallenge: boolean;
  /** Takes the place of the adapter's answer. */
  answer?: Response;
  /** From then on, it can ask for no redelivery. */
  isAnswered = false;
  readonly #link: Link;
  #messages = 0;
  #handedOver = false;
  #pendingMessages = 0;
  #pendingTasks = 0;
  #needsRedelivery = false;
  #onProgress?: () => void;

  static current(): Delivery | undefined {
    return current.getStore();
  }

  /** The webhooks that must wait for a hand-over. If its own cannot be found, all of its adapter's do. */
  static waitingFor(link: Link, options?: WebhookOptions): Delivery[] {
    const own = openWebhooks.get(options?.waitUntil) ?? current.getStore();
    return own ? [own] : [...openWebhooks.values()].filter((open) => open.#link === link);
  }

  constructor(link: Link, isChallenge: boolean) {
    this.isChallenge = isChallenge;
    this.#link = link;
  }

  /** Whether a message is, or may yet be, on its way to the store. */
  get pending(): boolean {
    if (this.#pendingMessages > 0) return true;
    if (this.#pendingTasks === 0) return false;
    const { handsOverLate } = this.#link.profile;
    return handsOverLate === undefined || (handsOverLate && !this.#handedOver);
  }

  /** Returns the adapter's answer once its messages have their outcomes, or nothing if one needs a redelivery. */
  async deliver(request: Request, body?: Buffer): Promise<Response | undefined> {
    const { adapter, patches, profile } = this.#link;
    const waitUntil = (task: Promise<unknown>) => this.#waitForTask(task);
    const handle = () => adapter.handleWebhook(request, { waitUntil });
    // Before Node 24, an async context slows every promise of the process.
    const byOptions = !this.isChallenge && patches.passesOptions && profile.handsOverLate === false;
    let answer: Response;
    try {
      if (byOptions) openWebhooks.set(waitUntil, this);
      answer = await (byOptions ? handle() : current.run(this, handle));
    } finally {
      openWebhooks.delete(waitUntil);
    }
    while (this.pending) await new Promise<void>((resolve) => (this.#onProgress = resolve));
    this.isAnswered = true;
    const marks = body && this.#reportLosses(answer, body);
    if (marks?.length && (await Promise.all(marks)).includes(false)) return undefined;
    return this.#needsRedelivery ? undefined : (this.answer ?? answer);
  }

  /** Reports the messages that the adapter dropped, and those that the platform could not deliver. Returns whether each of those is marked. */
  #reportLosses({ ok, status }: Response, body: Buffer): Promise<boolean>[] {
    const { patches, adapter, workarounds } = this.#link;
    if (this.#messages > 0 && patches.marksEvents) workarounds.checkMark();
    // A request that got a 4xx may be forged.
    if (status >= 400 && status < 500) return [];
    const mayHaveDropped = patches.countMessages && (this.#messages === 0 || patches.batches);
    const content = (mayHaveDropped || patches.undelivered) && (patches.parseBody ?? readObject)(body.toString());
    if (!content) return [];

    const undelivered = (ok && patches.undelivered?.(content, adapter)) || [];
    const marks = undelivered.map((lost) => workarounds.reportUndelivered(lost));
    const dropped = (patches.countMessages?.(content, adapter) ?? 0) - this.#messages;
    if (dropped <= 0) return marks;
    const what = dropped === 1 ? 'a message' : `${dropped} messages`;
    workarounds.report(
      `the adapter answered a webhook with ${status} and did not hand over ${what}. Its log may say why`,
    );
    return marks;
  }

  /** Holds the webhook's answer until `safe` resolves. False asks for a redelivery. */
  waitFor(safe: Promise<boolean>, what: 'message' | 'interaction'): void {
    if (what === 'message') this.#messages++;
    this.#handedOver = true;
    this.#pendingMessages++;
    void safe.then((isSafe) => {
      this.#needsRedelivery ||= !isSafe;
      this.#pendingMessages--;
      this.#onProgress?.();
    });
  }

  /** Some adapters hand over inside a `waitUntil` task. A task that fails, such as a typing call, loses no message. */
  #waitForTask(task: Promise<unknown>): void {
    this.#pendingTasks++;
    const done = () => {
      this.#pendingTasks--;
      this.#onProgress?.();
    };
    Promise.resolve(task).then(done, done);
  }
}
