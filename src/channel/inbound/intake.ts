import type { StepChannel } from '../../core/channel.js';
import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../../core/constants.js';
import { ChatError, toError, ValidationError } from '../../core/errors.js';
import type { IntakeContext, IntakeOutcome } from '../../pipeline/intake-context.js';
import type { Link, MessageSource } from '../ingress.js';
import type { Session } from '../session.js';
import { ChatOrder, type Place } from './chat-order.js';
import { readIncoming } from './incoming.js';
import { MessageContext } from './message-context.js';

export interface IntakeSettings {
  channel: StepChannel;
  userName: string;
  /** How long one message may hold up its chat. */
  holdMs: number;
  report: (error: Error) => void;
}

/** Takes one handed-over message to its outcome. It never rejects. */
export type Intake = (link: Link, threadId: string, source: MessageSource) => Promise<IntakeOutcome>;

export function createIntake(
  session: Session,
  runSteps: (ctx: IntakeContext) => Promise<void>,
  settings: IntakeSettings,
): Intake {
  const order = new ChatOrder(session.clock, settings.holdMs);

  async function take(link: Link, threadId: string, source: MessageSource, place: Place): Promise<IntakeOutcome> {
    try {
      const message = typeof source === 'function' ? await source() : source;
      if (!message?.author)
        return { status: 'refused', error: new ValidationError('A message was refused: it has no author.') };
      const ctx = new MessageContext(
        readIncoming(link, threadId, message, settings.userName),
        place,
        session,
        settings,
      );
      await runSteps(ctx);
      return ctx.outcome as IntakeOutcome;
    } catch (error) {
      return { status: 'failed', error: toError(error) };
    } finally {
      place.leave();
    }
  }

  return (link, threadId, source) => {
    const place = order.join(`${link.name}\n${threadId}`);
    return session.track(take(link, threadId, source, place), () => notTaken(settings.channel, link, 'has stopped'));
  };
}

export function notTaken(channel: StepChannel, link: Link, state: string): IntakeOutcome {
  return {
    status: 'failed',
    error: intakeError(channel, link, `a message was not stored, since the channel ${state}`),
  };
}

/** Reports a refused or failed message. Returns the error if a redelivery is needed. */
export function conclude({ channel, report }: IntakeSettings, link: Link, outcome: IntakeOutcome): Error | undefined {
  if (outcome.status === 'accepted' || outcome.status === 'skipped') return undefined;
  const { status, error: cause } = outcome;
  const explained =
    (cause instanceof ChatError && cause.code === CHAT_INTAKE_FAILED_ERROR_CODE) ||
    (cause instanceof ValidationError && status === 'refused');
  const ending =
    status === 'refused' ? 'a step refused a message' : 'a message failed in a step, a hook or the adapter';
  const error = explained ? cause : intakeError(channel, link, ending, cause);
  report(error);
  return status === 'refused' ? undefined : error;
}

function intakeError(channel: StepChannel, link: Link, ending: string, cause?: unknown): ChatError {
  const message = `Channel "${channel.name}", adapter "${link.name}": ${ending}.`;
  return new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, message, { cause });
}
