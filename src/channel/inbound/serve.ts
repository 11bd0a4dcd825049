import { randomUUID } from 'node:crypto';
import type { SendOptions } from '../../core/channel.js';
import type { Transcripts } from '../../core/chats.js';
import { requestError, ValidationError } from '../../core/errors.js';
import type { Shown } from '../../core/outgoing.js';
import type { Accepted, ServeContext } from '../../platforms/profile.js';
import type { Destination } from '../address-book.js';
import type { Arrival, Link } from '../link.js';
import type { Session } from '../session.js';
import type { Settings } from '../settings.js';
import { type Intake, reportOutcome } from './intake.js';

/** A message that is in intake, and the sends that have begun in its chat meanwhile. */
type Accepting = { link: Link; threadId: string; sends: Promise<Shown | undefined>[] };

export type Serving = ReturnType<typeof createServing>;

/** What a started channel does for the adapters whose profile has `serve`. Their chats have no platform behind them. */
export function createServing(session: Session, intake: Intake, settings: Settings) {
  const { channel, report } = settings;
  const accepting = new Set<Accepting>();
  let isStoreAway = false;

  async function accept(link: Link, ...[message, click]: Parameters<ServeContext['accept']>): Promise<Accepted> {
    const { threadId, id: eventId, author: user, raw } = message;
    const arrival: Arrival = click
      ? { threadId, interaction: { ...click, type: 'action' }, eventId, user, raw }
      : { threadId, source: message };
    const own: Accepting = { link, threadId, sends: [] };
    let { text } = message;
    accepting.add(own);
    const outcome = await intake(link, arrival, true, ({ payload }) => (text = payload.message.text));
    accepting.delete(own);
    reportOutcome(settings, link, outcome);
    const sent = (await Promise.all(own.sends)).flatMap((shown) =>
      shown ? { text: shown.text, format: shown.format, buttons: shown.buttons, messageId: shown.postId } : [],
    );
    const reason = outcome.status === 'skipped' ? outcome.reason : undefined;
    return { status: outcome.status, reason, runs: ('runs' in outcome && outcome.runs) || [], text, sent };
  }

  async function cancel({ name, adapter }: Link, threadId: string, authorId: string): Promise<number> {
    const chat = { channel: channel.name, adapter: name, channelId: adapter.channelIdFromThreadId(threadId), threadId };
    return (await session.host.cancel?.({ ...chat, authorId, key: randomUUID() }))?.cancelled ?? 0;
  }

  /** A page follows only runs, so any other send reaches a served chat in the answer to a message. */
  function sendInAnswer<T>(
    { link, target }: Destination,
    options: SendOptions,
    send: (options: SendOptions) => Promise<T>,
  ) {
    const listeners = [...accepting].filter((one) => one.link === link && one.threadId === target.threadId);
    if (listeners.length === 0) {
      throw new ValidationError(
        `Adapter "${link.name}" shows only what runs and intake steps send, so nothing was sent. Use engine.chats.say.`,
      );
    }
    let shown: Shown | undefined;
    const sending = send({
      ...options,
      onShown(latest) {
        shown = latest;
        options.onShown?.(latest);
      },
    });
    for (const { sends } of listeners) sends.push(Promise.allSettled([sending]).then(() => shown));
    return sending;
  }

  /** Pages and streams ask again and again, so only the first failure of an outage is reported. */
  async function read<T>(call: (transcripts: Transcripts) => Promise<T>): Promise<T> {
    session.abandoned.throwIfAborted();
    try {
      // The channel does not start without them.
      const result = await call(session.host.transcripts as Transcripts);
      isStoreAway = false;
      return result;
    } catch (cause) {
      if (cause instanceof ValidationError || isStoreAway) throw cause;
      isStoreAway = true;
      report(requestError(`Channel "${channel.name}": a chat could not be read.`, { cause }));
      throw cause;
    }
  }

  function contextFor(link: Link, body: Uint8Array, subpath: string): ServeContext {
    const at = (threadId: string) => channel.to({ adapter: link.name, threadId });
    return {
      body,
      subpath,
      accept: (message, click) => accept(link, message, click),
      transcript: (threadId, page) => read((all) => all.read(at(threadId), page)),
      progress: (runId) => read((all) => all.progress(runId)),
      find: (threadId, messageId) => read((all) => all.find(at(threadId), messageId)),
      status: (threadId) => read((all) => all.status(at(threadId))),
      version: (threadId) => read((all) => all.version(at(threadId))),
      follow(threadId, runIds, signal) {
        let next: ReturnType<Transcripts['follow']> | undefined;
        return () => read((all) => (next ??= all.follow(at(threadId), runIds, signal))());
      },
      retry: (runId) => read((all) => all.retry(runId)),
      cancel: (threadId, authorId) => read(() => cancel(link, threadId, authorId)),
      clock: session.clock,
      stopping: session.stopping,
      waitUntil: (work) => void session.track<unknown>(Promise.allSettled([work]), () => {}),
    };
  }

  return { sendInAnswer, contextFor };
}
