import type { WebhookOptions } from 'chat';
import { InvalidAgentDefinitionError } from '../../core/errors.js';
import type { SplitOptions } from '../patches.js';
import { wrap } from '../wrap.js';
import type { Envelope, Inside } from './inside.js';
import { takeOverReconnecting } from './reconnect.js';
import { failedEvents } from './workspaces.js';

const ENVELOPE_EVENT = 'slack_event';
/** For each adapter, the envelopes to acknowledge before its socket is closed. */
const inFlight = new WeakMap<object, Set<Promise<unknown>>>();

/** The adapter acknowledges an envelope before it hands anything over. Without that, Slack sends an event again. */
export function acknowledgeOnceStored(adapter: Inside): void {
  const open = new Set<Promise<unknown>>();
  inFlight.set(adapter, open);
  function track(work: Promise<void>): Promise<void> {
    open.add(work);
    return work.finally(() => open.delete(work));
  }

  takeOverReconnecting(adapter);

  wrap(adapter, 'startSocketModeListener', (listen) => async (options, ms, signal, webhookUrl) => {
    if (!webhookUrl) return listen(options, ms, signal);
    throw new InvalidAgentDefinitionError(
      `Adapter "${adapter.name}": a listener that forwards acknowledges a message before it is stored, and so can lose it. Leave out webhookUrl, and listen in the bot's own process.`,
    );
  });

  wrap(adapter, 'routeSocketEvent', (route) => (body, type, ack, options, retry) => {
    async function receive(): Promise<void> {
      if (!mayBeHandedOver(adapter, body, type)) return route(body, type, ack, options, retry);
      const stored = await outcomeOf((watched) => route(body, type, async () => {}, watched, retry), options);
      if (stored && !(body.event && failedEvents.has(body.event))) await ack();
    }
    // The socket's listener would leave a rejection unhandled, such as that of an `ack` on a closed socket.
    return track(receive().catch((error) => adapter.logger.error('A socket event was not acknowledged', { error })));
  });
}

/** Takes no more envelopes, acknowledges those being stored, and closes the socket so that Slack uses another. */
export async function closeSocket(adapter: Inside): Promise<void> {
  if (!adapter.socketClient?.listenerCount(ENVELOPE_EVENT)) return;
  adapter.socketClient.removeAllListeners(ENVELOPE_EVENT);
  await Promise.allSettled(inFlight.get(adapter) ?? new Set<Promise<unknown>>());
  await adapter.disconnect();
}

function mayBeHandedOver({ chat }: Inside, body: Envelope | undefined, type: string): boolean {
  const kind = body?.event?.type ?? body?.type;
  if (kind === 'reaction_added' || kind === 'reaction_removed') return chat?.takesReactions?.() === true;
  return type === 'slash_commands' || kind === 'message' || kind === 'app_mention' || kind === 'block_actions';
}

/** A hand-over gives `waitUntil` a task that says whether it is safe. If all tasks end with no word, none was made. */
function outcomeOf(route: (options: SplitOptions) => Promise<void>, options?: WebhookOptions): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let pending = 0;
    function waitUntil(task: Promise<unknown>): void {
      pending++;
      options?.waitUntil?.(task);
      task.then((safe) => {
        if (typeof safe === 'boolean') resolve(safe);
        else if (--pending === 0) resolve(true);
      }, reject);
    }
    waitUntil(route({ ...options, waitUntil, forChat: options ?? {} }));
  });
}
