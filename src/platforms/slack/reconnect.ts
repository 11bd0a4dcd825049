import { sleep, systemClock } from '../../core/clock.js';
import { isFinalRefusal, readFailure } from '../../core/failure.js';
import { wrap } from '../wrap.js';
import { readError } from './errors.js';
import type { Inside, SocketClient } from './inside.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
/** So many take half a minute. */
const FAILURES_TO_REPORT = 5;
/** Its own retries of the request for a socket's URL go on for days, and nothing stops them. */
const ONE_REQUEST = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, timeout: 10_000 };

/** The socket client's own reconnection leaves a refusal unhandled, which ends the process, and outlives a stop. */
export function takeOverReconnecting(adapter: Inside): void {
  let stop = new AbortController();
  let isStarting = false;

  // `startSocketModeListener` takes these too, for a client that is out of our reach.
  wrap(adapter, 'socketTransportOptions', (given) => () => {
    if (!isStarting) return given();
    return { autoReconnectEnabled: false, clientOptions: { ...given().clientOptions, ...ONE_REQUEST } };
  });

  wrap(adapter, 'startSocketMode', (start) => async () => {
    const { signal } = (stop = new AbortController());
    isStarting = true;
    const starting = start();
    isStarting = false;
    const client = adapter.socketClient;
    if (!client) return starting;
    // A client that is disconnected while it asks for a URL would go on to open that.
    client.on('authenticated', () => signal.throwIfAborted());
    const reconnect = () => void connectAgain(adapter, client, signal).then((isOpen) => isOpen && watch());
    const watch = () => client.once('disconnected', reconnect);
    await starting.then(watch, (error: unknown) => {
      if (isRefusal(error)) throw error;
      reconnect();
    });
  });

  wrap(adapter, 'disconnect', (disconnect) => () => {
    stop.abort();
    return disconnect();
  });
}

/** Resolves to false if it is stopped first. It goes on after a refusal, which an admin may lift. */
async function connectAgain({ chat }: Inside, client: SocketClient, signal: AbortSignal): Promise<boolean> {
  let pauseMs = FIRST_PAUSE_MS;
  let reported: string | undefined;
  for (let failures = 1; await sleep(systemClock, pauseMs, signal); failures++) {
    try {
      await client.start();
      return true;
    } catch (error) {
      const problem = isRefusal(error)
        ? 'Slack refuses to open the socket, so no message arrives. Check the app-level token and Socket Mode'
        : 'the socket cannot be opened for now, so no message arrives. It is tried again';
      const isNews = isRefusal(error) ? problem !== reported : !reported && failures >= FAILURES_TO_REPORT;
      if (isNews && !signal.aborted) chat?.report((reported = problem), error);
      const { retryAfterMs = 0 } = readFailure(error);
      pauseMs = Math.max(Math.min(2 * pauseMs, LONGEST_PAUSE_MS), retryAfterMs);
    }
  }
  return false;
}

/** A socket that closes before its greeting rejects with nothing. */
function isRefusal(error: unknown): boolean {
  return isFinalRefusal(readError(Object(error)));
}
