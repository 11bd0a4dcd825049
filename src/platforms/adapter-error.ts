import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { Adapter } from 'chat';
import { wrap } from './wrap.js';

type Answer = { status?: number; headers?: unknown };
type Posting = { answer?: Answer };

const current = new AsyncLocalStorage<Posting>();
const postings = new WeakMap<object, Posting>();
let watching = false;
let callsUnderWay = 0;

/**
 * Makes a call to a platform. If it is refused, its error gets the status and headers, as `response`.
 * Adapters drop them: Telegram's makes a parse error of a gateway's 502 page, and few keep `retry-after`.
 */
export async function withAnswer<Result>(call: () => Promise<Result>): Promise<Result> {
  if (!watching) watchRequests();
  const posting: Posting = {};
  callsUnderWay++;
  try {
    return await current.run(posting, call);
  } catch (error) {
    if (posting.answer && error instanceof Error && !('response' in error)) {
      Object.assign(error, { response: posting.answer });
    }
    throw error;
  } finally {
    // Before Node 24, an async context slows every promise of the process for as long as it is enabled.
    if (--callsUnderWay === 0) current.disable();
  }
}

/** Has each of the adapter's posts go through `withAnswer`, also those that a user's step makes. */
export function keepAnswers(adapter: Adapter): void {
  wrap(
    adapter,
    'postMessage',
    (post) =>
      (...args) =>
        withAnswer(() => post(...args)),
  );
}

/** For an adapter whose HTTP client is not `fetch`: takes the answer from that client's error. */
export function noteAnswer(error: unknown): void {
  const { response } = Object(error) as { response?: Answer };
  const posting = current.getStore();
  if (posting && response) posting.answer = { status: response.status, headers: response.headers };
}

/** A request is made in its post's async context, but answered in its connection's. */
function watchRequests(): void {
  watching = true;
  subscribe('undici:request:create', (event) => {
    const posting = current.getStore();
    if (!posting) return;
    posting.answer = undefined;
    postings.set((event as { request: object }).request, posting);
  });

  subscribe('undici:request:headers', (event) => {
    const { request, response } = event as { request: object; response: { statusCode: number; headers: unknown } };
    const posting = postings.get(request);
    if (!posting || response.statusCode < 400) return;
    // Names and values, in turn.
    const flat = Array.isArray(response.headers) ? response.headers.map(String) : [];
    const headers = Object.fromEntries(flat.flatMap((name, at) => (at % 2 ? [] : [[name, flat[at + 1]]])));
    posting.answer = { status: response.statusCode, headers };
  });
}

export function toMs(seconds: unknown): number | undefined {
  const ms = Math.ceil(Number(seconds) * 1000);
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}
