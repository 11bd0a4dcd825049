import { InvalidAgentDefinitionError, ValidationError } from '../../../core/errors.js';
import { Interruption } from '../../../core/failure.js';
import type { Attempt } from '../attempt/attempt.js';
import type { PendingEffects } from '../attempt/pending-effects.js';
import { describe } from './content.js';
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
  readonly #position: string;

  constructor(attempt: Attempt, effects: PendingEffects, position: string) {
    this.#sender = { attempt, effects };
    this.#position = position;
  }

  get isOwing(): boolean {
    return this.#sender.attempt.messages.owedBy(this.#position).length > 0;
  }

  /** Makes a send. If that fails, or an earlier one has, it records the send instead and resolves to `'owed'`. */
  async sendOrOwe<T>({ record, reply, content }: Owable, send: () => Promise<T>): Promise<T | 'owed'> {
    const { attempt, effects } = this.#sender;
    try {
      if (!this.failure) return await send();
    } catch (cause) {
      const isWrong = cause instanceof ValidationError || cause instanceof InvalidAgentDefinitionError;
      if (isWrong || cause instanceof Interruption || attempt.halted || effects.abandoned.aborted) throw cause;
      this.#fail(cause);
    }
    const whole = describe(content);
    for (const [index, { mimeType, data }] of content.files?.entries() ?? []) {
      Object.assign(whole.files?.[index] ?? {}, { mimeType, data: Buffer.from(data).toString('base64') });
    }
    const order = (attempt.messages.owedBy(this.#position).at(-1)?.progress.owed?.order ?? 0) + 1;
    record.state = 'owed';
    record.progress.owed = { by: this.#position, order, reply };
    record.content = { ...record.content, whole };
    await attempt.messages.save(record);
    return 'owed';
  }

  throwIfOwing(): void {
    if (this.failure) throw this.failure.cause;
  }

  /** Sends what an earlier attempt owes. */
  async deliver(): Promise<void> {
    const { attempt, effects } = this.#sender;
    for (const record of attempt.messages.owedBy(this.#position)) {
      const { position, progress, target, content: { whole } = {} } = record;
      // It was owed to someone who has since been erased.
      if (!target || !whole) continue;
      const files = whole.files?.map(({ name, mimeType, data = '' }) => ({
        name,
        mimeType,
        data: Buffer.from(data, 'base64'),
      }));
      const posted = replyAt(this.#sender, progress.owed?.reply ?? position, { ...target, ids: [] });
      try {
        await effects.start(() => new Reply(this.#sender, position, posted).show({ ...whole, files }));
      } catch (cause) {
        // It was queued before any step had checked it, and its sender can no longer be told.
        if (cause instanceof ValidationError) attempt.report('owed a message that cannot be sent', cause);
        else this.#fail(cause);
      }
      this.throwIfOwing();
      record.state = 'current';
      progress.owed = undefined;
      for (const file of whole.files ?? []) file.data = undefined;
      await attempt.messages.save(record);
    }
  }

  #fail(cause: unknown): void {
    this.failure ??= { cause };
    this.#sender.attempt.sendFailure ??= this.failure;
  }
}
