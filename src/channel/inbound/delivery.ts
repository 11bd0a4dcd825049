import { AsyncLocalStorage } from 'node:async_hooks';
import type { WebhookOptions } from 'chat';
import { readObject } from '../../platforms/json.js';
import type { Link } from '../ingress.js';

const current = new AsyncLocalStorage<Delivery>();

/** One webhook request, and the messages that the adapter hands over for it. */
export class Delivery {
  /** A GET verification is not signed, so nothing that it hands over can be trusted. */
  readonly isChallenge: boolean;
  /** Takes the place of the adapter's answer. */
  answer?: Response;
  readonly #link: Link;
  #messages = 0;
  #handedOver = false;
  #pendingMessages = 0;
  #pendingTasks = 0;
  #lost = false;
  #onProgress?: () => void;

  static current(): Delivery | undefined {
    return current.getStore();
  }

  /** The deliveries that must wait for a hand-over. One that cannot be traced may be any open one's. */
  static waitingFor({ open }: Link, options?: WebhookOptions): Delivery[] {
    const own = open.get(options?.waitUntil) ?? current.getStore();
    return own ? [own] : [...open.values()];
  }

  constructor(link: Link, isChallenge: boolean) {
    this.isChallenge = isChallenge;
    this.#link = link;
  }

  /** Whether a message is, or may yet be, on its way to the store. */
  get pending(): boolean {
    if (this.#pendingMessages > 0) return true;
    if (this.#pendingTasks === 0) return false;
    const { quirks, adapter } = this.#link;
    return !quirks.handsOverLate || (!this.#handedOver && quirks.handsOverLate(adapter));
  }

  /** The adapter's answer, once its messages are dealt with; nothing if one of them needs a redelivery. */
  async deliver(request: Request, body?: Buffer): Promise<Response | undefined> {
    const { adapter, quirks, open } = this.#link;
    const waitUntil = (task: Promise<unknown>) => this.#expectTask(task);
    const handle = () => adapter.handleWebhook(request, { waitUntil });
    // Before Node 24, an async context slows every promise of the process.
    const byOptions = !this.isChallenge && quirks.passesOptions && quirks.handsOverLate?.(adapter) === false;
    let answer: Response;
    try {
      if (byOptions) open.set(waitUntil, this);
      answer = await (byOptions ? handle() : current.run(this, handle));
    } finally {
      open.delete(waitUntil);
    }
    while (this.pending) await new Promise<void>((resolve) => (this.#onProgress = resolve));
    if (body) this.#reportDrops(answer, body);
    return this.#lost ? undefined : (this.answer ?? answer);
  }

  /** Adapters only log what they cannot read or throw on. A 4xx is for a request that may be anyone's. */
  #reportDrops({ status }: Response, body: Buffer): void {
    const { quirks, adapter, fit } = this.#link;
    if (this.#messages > 0) fit.checkMark();
    if ((status >= 400 && status < 500) || (this.#messages > 0 && !quirks.batches)) return;
    const content = quirks.countMessages && readObject(body.toString());
    const dropped = (content ? (quirks.countMessages?.(content, adapter) ?? 0) : 0) - this.#messages;
    if (dropped <= 0) return;
    const what = dropped === 1 ? 'a message' : `${dropped} messages`;
    fit.report(`the adapter answered a webhook with ${status} and did not hand over ${what}. Its log may say why`);
  }

  /** `safe` resolves to false if it failed. Only messages count against those that the webhook holds. */
  expect(safe: Promise<boolean>, what: 'message' | 'interaction'): void {
    if (what === 'message') this.#messages++;
    this.#handedOver = true;
    this.#pendingMessages++;
    void safe.then((isSafe) => {
      this.#lost ||= !isSafe;
      this.#pendingMessages--;
      this.#onProgress?.();
    });
  }

  /** Some adapters hand over inside such a task. Its own failure, a "typing" call say, loses no message. */
  #expectTask(task: Promise<unknown>): void {
    this.#pendingTasks++;
    const done = () => {
      this.#pendingTasks--;
      this.#onProgress?.();
    };
    Promise.resolve(task).then(done, done);
  }
}
