import type { StepChannel } from '../../core/channel.js';
import type { Clock } from '../../core/clock.js';
import type { ChannelHost } from '../../core/host.js';
import { type ChatIncoming, type ChatPayload, type Json, toPayload } from '../../core/messages.js';
import type { Meta } from '../../core/run.js';
import type { IntakeContext, IntakeOutcome, IntakeState } from '../../pipeline/intake-context.js';
import type { Session } from '../session.js';
import type { Place } from './chat-order.js';

/** The intake context of a message that holds a place in its chat's order. */
export class MessageContext implements IntakeContext {
  readonly incoming: ChatIncoming;
  payload: ChatPayload;
  invoker?: Json;
  meta: Meta = {};
  taint: string[] = [];
  state = {} as IntakeState;
  readonly channel: StepChannel;
  readonly host: ChannelHost;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly report: (error: Error) => void;
  readonly #place: Place;
  #outcome: IntakeOutcome | undefined;

  constructor(
    incoming: ChatIncoming,
    place: Place,
    { host, clock, abandoned }: Session,
    { channel, report }: Pick<IntakeContext, 'channel' | 'report'>,
  ) {
    this.incoming = incoming;
    this.payload = toPayload(incoming);
    this.channel = channel;
    this.clock = clock;
    this.signal = abandoned;
    this.report = report;
    this.#place = place;
    this.host = {
      agents: host.agents,
      clock,
      keepsFiles: host.keepsFiles,
      values: host.values,
      decide: host.decide && ((click) => (host as Required<ChannelHost>).decide(click)),
      cancel:
        host.cancel &&
        (async (request) => {
          await place.turn();
          return (host as Required<ChannelHost>).cancel(request);
        }),
      dispatch: (run) => place.turn()?.then(() => host.dispatch(run)) ?? host.dispatch(run),
    };
  }

  get outcome(): IntakeOutcome | undefined {
    return this.#outcome;
  }

  /** With an outcome the message gives up its place, so steps that go on working hold nobody up. */
  set outcome(outcome: IntakeOutcome | undefined) {
    this.#outcome = outcome;
    if (outcome) this.#place.leave();
  }
}
