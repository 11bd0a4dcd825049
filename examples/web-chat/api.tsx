import type { UIMessage } from 'ai';
import type { WebChatData, WebChatMetadata } from 'chatlane/web';

export type Message = UIMessage<WebChatMetadata, WebChatData>;
export type Status = WebChatData['status'];

export const api = '/channels/chat/web';
export const chatId = 'support';

/** A stream sends something every 15 s, so one that is silent for this long is dead. */
const SILENCE_MS = 40_000;
/** The slowest upload that is waited for. */
const BYTES_PER_MS = 10;

/** A request that was turned down. Its message is fit to show. */
export class Refusal extends Error {
  status = 0;
  waitMs = 0;
}

/** Like `fetch`, but it gives up on a silent connection, and throws unless the bot itself has said yes. */
export async function request(url: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
  const silence = new AbortController();
  const giveUpIn = (ms: number) => setTimeout(() => silence.abort(new Error('The connection is silent.')), ms);
  let timer = giveUpIn(SILENCE_MS + (typeof init.body === 'string' ? init.body.length / BYTES_PER_MS : 0));
  const signal = AbortSignal.any([silence.signal, init.signal ?? silence.signal]);
  const response = await fetch(url, { ...init, signal });
  const { status, headers, body } = response;
  const type = headers.get('content-type') ?? '';

  if (status === 204 || status === 304) return response;
  // A proxy's own page is never shown, and a Wi-Fi portal's 200 is no delivery.
  if (status !== 200 || !/json|event-stream/.test(type)) {
    const cause = status < 500 && type.startsWith('text/plain') ? await response.text() : 'It was not accepted.';
    throw Object.assign(new Refusal(cause), { status, waitMs: 1000 * Number(headers.get('retry-after')) || 0 });
  }
  const watched = new TransformStream({
    transform(chunk, stream) {
      clearTimeout(timer);
      timer = giveUpIn(SILENCE_MS);
      stream.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(watched), response);
}

/** Resolves once the bot has stored the message. The answer comes with the chat's stream, so this one is closed. */
export async function post(message: Message, trigger = 'submit-message'): Promise<void> {
  const body = JSON.stringify({ id: chatId, messages: [message], trigger });
  const response = await request(api, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  await response.body?.cancel().catch(() => {});
}
