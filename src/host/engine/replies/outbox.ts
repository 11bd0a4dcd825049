import { InvalidAgentDefinitionError, ValidationError } from '../../../core/errors.js';
import { Interruption, readFailure } from '../../../core/failure.js';
import type { StoredMessage } from '../../stores/messages.js';
import { approveMessage } from '../approvals/gate.js';
import { NotApprovedError } from '../approvals/request.js';
import type { Attempt } from '../attempt/attempt.js';
import type { PendingEffects } from '../attempt/pending-effects.js';
import { findChannel } from '../runtime.js';
import { describe, type WholeContent } from './content.js';
import { Reply, replyAt } from './reply.js';
import type { Owable, Sender } from './send.js';

/**
 * Holds what some code, such as a tool call, could not send yet: the platform failed, or the owner has to approve.
 * The code goes on as if it had, and is recorded. So a later attempt has only the sends to make.
 */
export class Outbox {
  /** Why a send has failed in this attempt. */
  failure: { cause: unknown } | undefined;
  /** While anything is owed, later sends are too, so that they keep their order. */
  isOwing: boolean;
  readonly #sender: Sender;
  readonly #position: string;
  #delivering: Promise<void> | undefined;

  constructor(attempt: Attempt, effects: PendingEffects, position: string) {
    this.#sender = { attempt, effects };
    this.#position = position;
    this.isOwing = this.#next !== undefined;
  }

  /** Makes a send, or else records it and resolves to `'owed'`. */
  async sendOrOwe<T>(owable: Owable, send: () => Promise<T>): Promise<T | 'owed'> {
    const { attempt, effects } = this.#sender;
    const { record, reply, content, gatedIn, throwsIfFinal } = owable;
    try {
      if (!this.isOwing && !gatedIn) return await send();
    } catch (cause) {
      const isWrong = cause instanceof ValidationError || cause instanceof InvalidAgentDefinitionError;
      // Work that a pause lets finish owes what it sends.
      const isOver =
        cause instanceof Interruption || (attempt.halted && effects.closed.aborted) || effects.abandoned.aborted;
      if (isWrong || isOver || (throwsIfFinal && readFailure(cause).kind === 'final')) throw cause;
      this.#fail(cause);
    }
    const whole = describe(content);
    for (const [index, { mimeType, data }] of content.files?.entries() ?? []) {
      Object.assign(whole.files?.[index] ?? {}, { mimeType, data: Buffer.from(data).toString('base64') });
    }
    const order = (attempt.messages.owedBy(this.#position).at(-1)?.progress.owed?.order ?? 0) + 1;
    this.isOwing = true;
    record.state = 'owed';
    record.progress.owed = { by: this.#position, order, reply, gatedIn };
    record.content = { ...record.content, whole };
    await attempt.messages.save(record);
    return 'owed';
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure.cause;
  }

  /** Sends what is owed. It throws if a send has failed in this attempt, or has to wait for the owner. */
  async deliver(): Promise<void> {
    this.throwIfFailed();
    if (this.isOwing) await (this.#delivering ??= this.#deliverAll().finally(() => (this.#delivering = undefined)));
  }

  /** Delivers unless the platform has failed, so it throws only to wait for the owner, or if the platform fails now. */
  async askOwner(): Promise<void> {
    if (!this.failure) await this.deliver();
  }

  async #deliverAll(): Promise<void> {
    const { attempt, effects } = this.#sender;
    for (let record = this.#next; record; record = this.#next) {
      const { progress, content } = record;
      try {
        await effects.start(() => this.#send(record));
      } catch (cause) {
        if (cause instanceof NotApprovedError) {
          for (const work of progress.owed?.gatedIn ?? []) await attempt.journal.entry('unsent', work).write(true);
        }
        // It was queued before any step had checked it, and its sender can no longer be told.
        else if (cause instanceof ValidationError) attempt.report('owed a message that cannot be sent', cause);
        else if (attempt.halted) throw cause;
        else this.#fail(cause);
      }
      this.throwIfFailed();
      record.state = 'current';
      progress.owed = undefined;
      for (const file of content?.whole?.files ?? []) file.data = undefined;
      // If this write is lost, the next delivery finds that the message has arrived.
      void attempt.messages.save(record);
    }
    this.isOwing = false;
  }

  async #send({ position, progress: { owed }, target, content: { whole } = {} }: StoredMessage): Promise<void> {
    if (!target || !whole) return;
    const sender = this.#sender;
    const files = whole.files?.map(({ name, mimeType, data = '' }) => ({
      name,
      mimeType,
      data: Buffer.from(data, 'base64'),
    }));
    let content: WholeContent = { ...whole, files };
    if (owed?.gatedIn) {
      const to = { channel: findChannel(sender.attempt.runtime, target.channel), address: target.address };
      [content] = await approveMessage(sender, position, content, to);
    }
    await new Reply(sender, position, replyAt(sender, owed?.reply ?? position, { ...target, ids: [] })).show(content);
  }

  /** What was owed to someone who has since been erased has no target. */
  get #next(): StoredMessage | undefined {
    return this.#sender.attempt.messages.owedBy(this.#position).find(({ target }) => target);
  }

  #fail(cause: unknown): void {
    this.failure ??= { cause };
    this.#sender.attempt.sendFailure ??= this.failure;
  }
}
