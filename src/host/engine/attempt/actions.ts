import { ValidationError } from '../../../core/errors.js';
import { checkOptions } from '../../../core/options.js';
import { type Receipt, receiptSchema } from '../../../core/outgoing.js';
import type { RunActions } from '../../../core/run.js';
import { checkNoNotice } from '../approvals/notices.js';
import { type FullContent, readContent } from '../replies/content.js';
import { ShownReply } from '../replies/posted-reply.js';
import { findChannel, sendLatest } from '../replies/reply.js';
import { sourceMessageId } from '../source-message.js';
import { runChannel } from './run-channel.js';
import type { Scope } from './scope.js';

/** What a context's holder can do, recorded in its scope. */
export function actionsOf(scope: Scope): RunActions {
  const { attempt, leash } = scope;
  const { channel, address, input } = attempt.claim.request;
  const gestures = () => (leash.over.aborted ? undefined : findChannel(attempt, channel).gesturesAt(address));

  async function show(key: string, shown: ShownReply, content: FullContent): Promise<Receipt> {
    const place = shown.receipt;
    const at = { channel: findChannel(attempt, place.channel), address: place.address, key, shown };
    const whole = await sendLatest(scope, at, content);
    if (place.channel === channel && place.address === address) scope.said(shown.key, whole);
    return shown.receipt;
  }

  return {
    reply: (content) =>
      scope.start(async (key) =>
        show(key, ShownReply.at(attempt, key, { channel, address }), readContent('reply', content)),
      ),
    edit: (receipt, content) =>
      scope.start(async (key) => {
        checkOptions('edit', receiptSchema, receipt, ValidationError);
        const shown = ShownReply.of(attempt, key, receipt);
        await checkNoNotice(scope, shown.receipt);
        return show(key, shown, readContent('edit', content));
      }),
    async react(emoji) {
      const key = `reacted:${emoji}`;
      try {
        await leash.effect(async () => {
          const messageId = sourceMessageId(input);
          if (!messageId || attempt.recall(key)) return;
          await gestures()?.react(messageId, emoji);
          await attempt.record(key, true);
        });
      } catch (cause) {
        if (cause !== leash.over.reason) attempt.report('could not react to its message', cause);
      }
    },
    async typing() {
      try {
        if (input.message.id) await gestures()?.typing(input.message.id);
      } catch {
        // It is asked for every few seconds, and the reply will tell if the chat cannot be reached.
      }
    },
    once: (name, work) => scope.once(name, work),
    channels: { findOneOrFail: (name) => runChannel(scope, findChannel(attempt, name)) },
  };
}
