import { ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { paragraphs, proseSchema } from '../../core/outgoing.js';
import type { RunActions } from '../../core/run.js';
import { runChannel } from './run-channel.js';
import type { Scope } from './scope.js';
import { findChannel, sendReply } from './send.js';

/** What a context's holder can do, recorded in its scope. */
export function actionsOf(scope: Scope): RunActions {
  const { attempt } = scope;
  const { channel, address } = attempt.claim.request;
  return {
    reply: (content) =>
      scope.start(async (key) => {
        const prose = typeof content === 'string' ? { body: content } : content;
        checkOptions('reply', proseSchema, prose, ValidationError);
        await sendReply(scope, key, prose, { channel: findChannel(attempt, channel), address });
        scope.said(paragraphs(prose.title, prose.body));
      }),
    once: (name, work) => scope.once(name, work),
    channels: { findOneOrFail: (name) => runChannel(scope, findChannel(attempt, name)) },
  };
}
