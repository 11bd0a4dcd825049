import { z } from 'zod';
import { TIMED_OUT, within } from '../core/clock.js';
import { CHAT_STOP_TIMEOUT_ERROR_CODE, CHAT_STOP_TIMEOUT_MS } from '../core/constants.js';
import { ChatError, InvalidAgentDefinitionError, requestError } from '../core/errors.js';
import type { ChannelHost } from '../core/host.js';
import { checkOptions, functionSchema, nameSchema, withMethods } from '../core/options.js';
import { reserve } from './ingress.js';
import type { Link } from './link.js';
import type { ChatChannelOptions } from './options.js';
import { Session } from './session.js';

interface Parts<Running> extends Pick<ChatChannelOptions, 'chat' | 'connect' | 'disconnect'> {
  name: string;
  links: Link[];
  report: (error: Error) => void;
  /** Builds what serves messages and sends for one session. */
  open: (session: Session) => Running;
  close: () => void;
}

type Live<Running> = { session: Session; running: Running; connecting: Promise<void>; release: () => void };
type State<Running> =
  | { phase: 'stopped' }
  | ({ phase: 'starting' | 'started' } & Live<Running>)
  | { phase: 'stopping'; stopped: Promise<void> };

const hostSchema = z.object({
  agents: z.array(z.object({ name: nameSchema, channels: z.array(z.object({ events: z.array(z.string()) })) })),
  dispatch: functionSchema,
  clock: withMethods('a Clock', 'now', 'setTimeout').optional(),
});

/** stopped → starting → started → stopping → stopped */
export class Lifecycle<Running> {
  readonly #parts: Parts<Running>;
  #state: State<Running> = { phase: 'stopped' };
  /** Set just before `connect` is called, so that `disconnect` follows it even if it fails, and never otherwise. */
  #disconnect: (() => unknown) | undefined;

  constructor(parts: Parts<Running>) {
    this.#parts = parts;
  }

  get started(): Running | undefined {
    return this.#state.phase === 'started' ? this.#state.running : undefined;
  }

  /** Like `started`, but also while starting, since polling and sockets deliver before `start` has resolved. */
  get receiving(): Running | undefined {
    return 'running' in this.#state ? this.#state.running : undefined;
  }

  async start(host: ChannelHost): Promise<void> {
    if (this.#state.phase !== 'stopped') {
      throw requestError(`Channel "${this.#parts.name}" is already ${this.#state.phase}.`);
    }
    checkOptions('channel.start', hostSchema, host);
    const served = this.#parts.links.find(({ profile }) => profile.serve);
    if (served && !host.transcripts) {
      throw new InvalidAgentDefinitionError(
        `Adapter "${served.name}" needs a host with "transcripts", such as Engine.`,
      );
    }
    const release = reserve(this.#parts.links);
    const session = new Session(host);
    // Deferred, so that the phase is set before an adapter can hand anything over.
    const connecting = Promise.resolve(session).then((session) => this.#connect(session));
    const live = { session, running: this.#parts.open(session), connecting, release };
    this.#state = { phase: 'starting', ...live };
    try {
      await connecting;
    } catch (error) {
      // A Chat caches a failed initialize until it is shut down.
      if (!session.abandoned.aborted) await this.stop();
      throw error;
    }
    if (!session.stopping.aborted) this.#state = { phase: 'started', ...live };
  }

  async stop(): Promise<void> {
    if ('running' in this.#state) this.#state = { phase: 'stopping', stopped: this.#shutDown(this.#state) };
    if (this.#state.phase === 'stopping') await this.#state.stopped;
  }

  async #connect({ stopping: signal, clock }: Session): Promise<void> {
    await this.#parts.chat.initialize();
    if (signal.aborted) return;
    this.#disconnect = this.#parts.disconnect;
    await this.#parts.connect?.({ signal, clock });
  }

  async #shutDown({ session, connecting, release }: Live<Running>): Promise<void> {
    const { chat, links } = this.#parts;
    const stopReceiving = () =>
      Promise.all(links.map(async ({ adapter, patches }) => patches.stopReceiving?.(adapter)));
    // Receiving is stopped again after connecting, since an adapter that was still initializing begins it later.
    const drained = Promise.allSettled([session.drain(), stopReceiving(), connecting.finally(stopReceiving)]);
    await this.#tryInTime(session, 'its messages and sends', () => drained);
    session.abandon();
    await this.#tryInTime(session, 'disconnect()', () => this.#disconnect?.());
    await this.#tryInTime(session, "the Chat's shutdown", () => chat.shutdown());
    this.#disconnect = undefined;
    this.#parts.close();
    release();
    this.#state = { phase: 'stopped' };
  }

  /** Runs one part of a stop. If it hangs or throws, that is reported and the stop goes on. */
  async #tryInTime({ clock }: Session, what: string, work: () => unknown): Promise<void> {
    const { name, report } = this.#parts;
    try {
      if ((await within(clock, CHAT_STOP_TIMEOUT_MS, Promise.resolve().then(work))) !== TIMED_OUT) return;
      const message = `Channel "${name}" stopped after waiting ${CHAT_STOP_TIMEOUT_MS} ms for ${what}.`;
      report(new ChatError(CHAT_STOP_TIMEOUT_ERROR_CODE, message));
    } catch (cause) {
      report(requestError(`Channel "${name}" stopped with an error in ${what}.`, { cause }));
    }
  }
}
