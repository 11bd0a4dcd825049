import type { Attributes } from '@opentelemetry/api';
import { ChatError } from '../core/errors.js';
import type { ExecutionContext } from '../pipeline/execution-context.js';
import type { IntakeContext } from '../pipeline/intake-context.js';
import type { OutboundContext } from '../pipeline/outbound-context.js';
import { attemptOutcome, type Failure } from './observe.js';

/** What a span says once its work has ended, with what is private kept apart. */
export interface Description {
  outcome: string;
  failure: Failure;
  attributes: Attributes;
  ids: Attributes;
  text: string;
}

export function describeMessage({ incoming, outcome, channel }: IntakeContext, thrown: Failure): Description {
  const runs = outcome && 'runs' in outcome ? outcome.runs : undefined;
  const redelivered = outcome?.status === 'accepted' && runs?.length && runs.every((run) => run.deduplicated);
  return {
    outcome: thrown ? 'failed' : redelivered ? 'duplicate' : (outcome?.status ?? 'none'),
    failure: thrown ?? (outcome && 'error' in outcome ? outcome : undefined),
    attributes: {
      'chatlane.channel': channel.name,
      'chatlane.adapter': incoming.adapter,
      'chatlane.event': incoming.event,
      'chatlane.reason': outcome?.status === 'skipped' ? outcome.reason : undefined,
      'chatlane.run.ids': runs?.map(({ runId }) => runId),
    },
    ids: idsOf(incoming.threadId, incoming.message.id, incoming.message.author.userId),
    text: incoming.message.text,
  };
}

export function describeAttempt(ctx: ExecutionContext, failure: Failure): Description {
  const { adapter, threadId, message } = ctx.input;
  return {
    outcome: attemptOutcome(ctx, failure),
    failure,
    attributes: {
      'chatlane.adapter': adapter,
      'chatlane.agent': ctx.agent,
      'chatlane.run.id': ctx.runId,
      'chatlane.attempt': ctx.attempt,
      'chatlane.reason': ctx.skipped,
      'chatlane.tokens.input': ctx.usage?.inputTokens,
      'chatlane.tokens.output': ctx.usage?.outputTokens,
    },
    ids: idsOf(threadId, message.id, message.author.id),
    text: message.text,
  };
}

export function describeSend({ channel, target, message, runId }: OutboundContext, failure: Failure): Description {
  return {
    outcome: failure ? 'failed' : 'sent',
    failure,
    attributes: {
      'chatlane.channel': channel.name,
      'chatlane.adapter': target.adapter,
      'chatlane.kind': message.kind,
      'chatlane.run.id': runId,
    },
    ids: idsOf(target.threadId),
    text: message.body,
  };
}

/** An error's message may quote the chat or a token. Its kind does not. */
export function errorType(error: unknown): string {
  if (error instanceof ChatError) return error.code;
  return error instanceof Error ? error.name : typeof error;
}

function idsOf(threadId: string, messageId?: string, authorId?: string): Attributes {
  return { 'chatlane.thread.id': threadId, 'chatlane.message.id': messageId, 'chatlane.author.id': authorId };
}
