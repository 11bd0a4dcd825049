import type { Message } from 'chat';
import type { StepChannel } from '../../core/channel.js';
import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../../core/constants.js';
import { ChatError, toError, ValidationError } from '../../core/errors.js';
import type { ChatIncoming } from '../../core/messages.js';
import { APPROVAL_BUTTON } from '../../core/outgoing.js';
import { readQuestionButton } from '../../core/question.js';
import type { IntakeContext, IntakeOutcome } from '../../pipeline/intake-context.js';
import { MessageContext } from '../../pipeline/message-context.js';
import { asksFor } from '../../pipeline/subscribers.js';
import type { Arrival, Link, Wanted } from '../link.js';
import type { Session } from '../session.js';
import type { Settings } from '../settings.js';
import { ChatOrder } from './chat-order.js';
import { Hold, Holding } from './holding.js';
import { readIncoming } from './incoming.js';
import { IntakeRecord } from './intake-record.js';
import { readAct } from './interactions.js';
import { hostFor } from './message-host.js';
import { createSendOnce } from './send-once.js';

/** Takes one handed-over message to its outcome. It never rejects. `after` sees what the steps have made of it. */
export type Intake = (
  link: Link,
  arrival: Arrival,
  inWebhook: boolean,
  after?: (ctx: IntakeContext) => void,
) => Promise<IntakeOutcome>;

/** With `outageMs`, how long a message that is held or came in no webhook may hold up its chat. It covers a download and its retries. */
const UNHURRIED_HOLD_MS = 150_000;

export function createIntake(
  session: Session,
  runSteps: (ctx: IntakeContext) => Promise<void>,
  settings: Settings,
): Intake {
  const { chat, outageMs = 0 } = settings.options;
  const userName = chat.getUserName();
  const order = new ChatOrder(session.clock, settings.holdMs);
  const sendOnce = createSendOnce(session, settings);
  const holding = new Holding(session, { ...settings, outageMs });
  settings.host = session.host;

  function readMessage(link: Link, { threadId, interaction }: Arrival, message: Message): ChatIncoming {
    const incoming = readIncoming(link, threadId, message, userName);
    const edit = { type: 'edit' } as const;
    const isEdit = interaction || (link.patches.isEdit?.(message) && wants(settings, link, edit));
    return isEdit ? { ...incoming, interaction: edit } : incoming;
  }

  async function read(link: Link, arrival: Arrival): Promise<ChatIncoming | undefined> {
    if ('source' in arrival) {
      const message = typeof arrival.source === 'function' ? await arrival.source() : arrival.source;
      return message?.author ? readMessage(link, arrival, message) : undefined;
    }
    const act = 'lookUp' in arrival ? await arrival.lookUp() : arrival;
    return act.user ? readAct(link, act, session.clock.now()) : undefined;
  }

  return (link, arrival, inWebhook, after) => {
    const { clock, abandoned: signal, stopping } = session;
    const { report } = settings;
    // Only a click or a command has a `user`.
    const { redelivers = inWebhook && !(link.patches.sendsActsOnce && 'user' in arrival) } = link.profile;
    const isHeld = outageMs > 0 && !redelivers;
    const isUnhurried = outageMs > 0 && !(inWebhook && redelivers);
    const holdMs = isUnhurried ? Math.max(UNHURRIED_HOLD_MS, settings.holdMs) : undefined;
    const place = order.join(`${link.name}\n${arrival.threadId}`, holdMs);
    const hold = isHeld
      ? new Hold(holding, place, (...what) => intakeError(settings.channel, link, ...what))
      : undefined;
    // Read once, since an act with no id of its own would get another each time.
    let incoming: ChatIncoming | undefined;

    async function pass(): Promise<IntakeOutcome> {
      try {
        incoming ??= await read(link, arrival);
        if (!incoming) return withoutAuthor();
        const refusal = link.tenants && (await link.tenants.admit(incoming, hold));
        if (refusal) return { status: 'refused', error: refusal };
        const record = new IntakeRecord(session, place);
        const channel: StepChannel = { ...settings.channel, out: (...send) => sendOnce(ctx, record, ...send) };
        const host = hostFor(session, link, incoming.message, place, hold, record);
        const earlier = place.earlierFinished;
        const given = { incoming, channel, clock, signal, stopping, inWebhook, redelivers, report, host, earlier };
        const ctx: IntakeContext = new MessageContext(given, ({ status }) => {
          record.update(ctx);
          if (hold && status === 'failed') return;
          if (status === 'accepted' && !record.writing) return place.leave();
          // The chat's next message waits for this one's entry. A step may set the outcome, and then send at once.
          queueMicrotask(() => void Promise.resolve(record.writing).then(place.leave));
        });
        await runSteps(ctx);
        after?.(ctx);
        // A served chat may be read as soon as it has the answer, and its sends are quick.
        if (link.profile.serve) await Promise.allSettled(record.sends);
        if (record.writing) await record.writing;
        return ctx.outcome as IntakeOutcome;
      } catch (error) {
        return { status: 'failed', error: toError(error) };
      }
    }
    const taking = (hold?.run(pass) ?? pass()).then((outcome) => {
      place.finish();
      return outcome;
    });
    return session.track(taking, () => notStored(settings.channel, link, 'has stopped'));
  };
}

/** Whether an interaction is for intake: an agent subscribes to it, or it is a click on a button of an approval or a question. */
export function wants({ channel, host }: Settings, link: Link, interaction: Wanted): boolean {
  if (channel.hasApprovers && interaction.type === 'action' && interaction.id.startsWith(APPROVAL_BUTTON)) return true;
  if (interaction.type === 'action' && readQuestionButton(interaction.id)) return true;
  const subscriptions = host?.agents.flatMap(({ channels }) => channels) ?? [];
  return subscriptions.some((subscription) => asksFor(subscription, channel.name, link.name, interaction));
}

function withoutAuthor(): IntakeOutcome {
  return { status: 'refused', error: new ValidationError('A message was refused: it has no author.') };
}

export function notStored(channel: StepChannel, link: Link, state: string): IntakeOutcome {
  return {
    status: 'failed',
    error: intakeError(channel, link, `a message was not stored, since the channel ${state}`),
  };
}

/** Reports a refused or failed message. Returns the error if a redelivery is needed. */
export function reportOutcome({ channel, report }: Settings, link: Link, outcome: IntakeOutcome): Error | undefined {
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
