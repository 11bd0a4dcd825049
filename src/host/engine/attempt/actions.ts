import { within } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import { checkOptions } from '../../../core/options.js';
import { receiptSchema } from '../../../core/outgoing.js';
import type { RunActions } from '../../../core/run.js';
import { checkNoNotice } from '../approvals/notices.js';
import { askSender } from '../approvals/question.js';
import { readContent } from '../replies/content.js';
import { Reply, replyAt, replyFor } from '../replies/reply.js';
import { findChannel } from '../runtime.js';
import type { Attempt } from './attempt.js';
import { chatActions } from './chat-actions.js';
import { sourceMessageId } from './context.js';
import { runChannel } from './run-channel.js';
import type { Scope } from './scope.js';

/** How long a chat's next run waits for the indicator to be cleared. */
const CLEAR_TYPING_MS = 2000;

/** Clears the typing indicator of an attempt that has ended, where the platform would leave it on. */
export async function clearTyping({ typing, runtime, claim: { request } }: Attempt): Promise<void> {
  const clear = typing && findChannel(runtime, request.channel).actionsAt(request.address)?.clearTyping;
  // After the calls that show it, which could otherwise arrive later.
  if (clear)
    await within(
      runtime.clock,
      CLEAR_TYPING_MS,
      typing.then(clear).catch(() => {}),
    );
}

/** The methods by which a step or agent code acts. What they do is recorded in its scope. */
export function actionsOf(scope: Scope): RunActions {
  const { attempt, effects } = scope;
  const { channel, address, input } = attempt.claim.request;
  const chat = () =>
    effects.closed.aborted || attempt.isSilenced ? undefined : findChannel(attempt.runtime, channel).actionsAt(address);

  return {
    reply: (content) =>
      scope.send((position) =>
        new Reply(scope, position, replyAt(scope, position, { channel, address, ids: [] })).show(
          readContent('reply', content),
        ),
      ),
    edit: (receipt, content) =>
      scope.send(async (position) => {
        checkOptions('edit', receiptSchema, receipt, ValidationError);
        const posted = replyFor(scope, position, receipt);
        await checkNoNotice(attempt.runtime, posted.receipt);
        return new Reply(scope, position, posted).show(readContent('edit', content));
      }),
    ask: (question) => askSender(scope, question),
    async react(emoji) {
      try {
        await effects.start(async () => {
          const [messageId, reacted] = [sourceMessageId(input), attempt.journal.entry('reaction', emoji)];
          if (!messageId || reacted.read() || attempt.isSilenced) return;
          await chat()?.react(messageId, emoji);
          await reacted.write(true);
        });
      } catch (cause) {
        if (cause !== effects.closed.reason) attempt.report('could not react to its message', cause);
      }
    },
    async typing(status) {
      try {
        if (status !== undefined) attempt.status = status.trim() || undefined;
        const typing = input.message.id && chat()?.typing(input.message.id, attempt.status);
        if (!typing) return;
        attempt.typing = Promise.allSettled([attempt.typing, typing]).then(() => {});
        await typing;
      } catch {
        // Not reported: this is called every few seconds, and the reply will fail too if the chat is out of reach.
      }
    },
    ...chatActions(scope),
    once: (name, work, options) => scope.once(name, work, options),
    channels: { findOneOrFail: (name) => runChannel(scope, findChannel(attempt.runtime, name)) },
  };
}
