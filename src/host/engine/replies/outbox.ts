import { InvalidAgentDefinitionError, ValidationError } from '../../../core/errors.js';
import { Interruption } from '../../../core/failure.js';
import type { Attempt } from '../attempt/attempt.js';
import type { Entry, OwedSend } from '../attempt/journal.js';
import type { PendingEffects } from '../attempt/pending-effects.js';
import { Reply, replyAt } from './reply.js';
import type { Owable, Sender } from './send.js';

/**
 * Holds what a piece of work, such as a tool call, could not send. The work goes on as if it had, and is recorded.
 * So the next attempt has only the sends to repeat.
 */
export class Outbox {
  /** Why the first send is owed. */
  failure: { cause: unknown } | undefined;
  readonly #sender: Sender;
  readonly #owed: Entry<OwedSend[]>;

  constructor(attempt: Attempt, effects: PendingEffects, position: string) {
    this.#sender = { attempt, effects };
    this.#owed = attempt.journal.owed(position);
  }

  get isOwing(): boolean {
    return Boolean(this.#owed.read()?.length);
  }

  /** Makes a send. If that fails, or an earlier one has, it records the send instead and resolves to `'owed'`. */
  async sendOrOwe<T>({ content, ...place }: Owable, send: () => Promise<T>): Promise<T | 'owed'> {
    const { attempt, effects } = this.#sender;
    try {
      if (!this.failure) return await send();
    } catch (cause) {
      const isWrong = cause instanceof ValidationError || cause instanceof InvalidAgentDefinitionError;
      if (isWrong || cause instanceof Interruption || attempt.halted || effects.abandoned.aborted) throw cause;
      this.#fail(cause);
    }
    const files = content.files?.map((file) => ({ ...file, data: Buffer.from(file.data).toString('base64') }));
    await this.#owed.write([...(this.#owed.read() ?? []), { ...place, content: { ...content, files } }]);
    return 'owed';
  }

  throwIfOwing(): void {
    if (this.failure) throw this.failure.cause;
  }

  /** Sends what an earlier attempt owes. */
  async deliver(): Promise<void> {
    const { attempt, effects } = this.#sender;
    if (!this.isOwing) return;
    for (const { position, reply, channel, address, content } of this.#owed.read() ?? []) {
      const files = content.files?.map((file) => ({ ...file, data: Buffer.from(file.data, 'base64') }));
      const posted = replyAt(attempt, reply, { channel, address, ids: [] });
      try {
        await effects.start(() => new Reply(this.#sender, position, posted).show({ ...content, files }));
      } catch (cause) {
        // It was queued before any step had checked it, and its sender can no longer be told.
        if (cause instanceof ValidationError) attempt.report('owed a message that cannot be sent', cause);
        else this.#fail(cause);
      }
      this.throwIfOwing();
    }
    await this.#owed.write([]);
  }

  #fail(cause: unknown): void {
    this.failure ??= { cause };
    this.#sender.attempt.sendFailure ??= this.failure;
  }
}
