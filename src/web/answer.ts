import { type Said, type Status, type TextPart, toButtonsPart, toStatusData, toTextPart } from './messages.js';

const HEADERS = {
  'content-type': 'text/event-stream',
  'x-vercel-ai-ui-message-stream': 'v1',
  // Keeps nginx from holding the stream back.
  'x-accel-buffering': 'no',
};

/** One assistant message, as the AI SDK's stream of events. That can only append, so a change needs a reload. */
export class Answer {
  readonly response: Response;
  /** Whether the page will have something other than the transcript. */
  needsReload = false;
  readonly #ended = new AbortController();
  /** Aborts once the stream has ended, or its reader has gone. */
  readonly ended: AbortSignal = this.#ended.signal;
  readonly #streamed = new Map<string, TextPart & { isOutdated?: boolean }>();
  /** The latest of each `data-` part, as JSON. */
  readonly #data = new Map<string, string>();
  #stream!: ReadableStreamDefaultController<Uint8Array>;

  /** With a `messageId`, it takes the place of the page's message with that id. */
  constructor(messageId?: string) {
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (this.#stream = controller),
      cancel: () => this.#ended.abort(),
    });
    this.response = new Response(body, { headers: HEADERS });
    // With a new id, a page would show an empty message where nothing follows.
    this.#send({ type: 'start', messageId });
  }

  /** Sends what is new in all that has been said so far. */
  show(said: (Said & { id: string })[]): void {
    const parts = new Map(said.map((one) => [one.id, toTextPart(one)]));
    for (const [id, streamed] of this.#streamed) {
      const part = parts.get(id);
      if (part?.text.startsWith(streamed.text) && !part.providerMetadata === !streamed.providerMetadata) continue;
      this.needsReload = streamed.isOutdated = true;
    }
    for (const one of said) {
      const { id } = one;
      const [part, streamed] = [parts.get(id) as TextPart, this.#streamed.get(id)];
      if (streamed?.isOutdated) continue;
      if (!streamed) this.#send({ type: 'text-start', id, providerMetadata: part.providerMetadata });
      const delta = part.text.slice(streamed?.text.length);
      if (delta) this.#send({ type: 'text-delta', id, delta });
      this.#streamed.set(id, part);
      const buttons = toButtonsPart(one);
      if (buttons) this.#sendChanged(id, { ...buttons, id });
      else this.needsReload ||= this.#data.has(id);
    }
  }

  showStatus(status: Status): void {
    this.#sendChanged('status', { type: 'data-status', data: toStatusData(status), transient: true });
  }

  /** A comment, since proxies close a connection that stays silent. */
  keepAlive(): void {
    this.#write(':');
  }

  end({ failed = false } = {}): void {
    if (this.ended.aborted) return;
    for (const id of this.#streamed.keys()) this.#send({ type: 'text-end', id });
    if (this.needsReload) this.#send({ type: 'data-reload', data: {}, transient: true });
    // A text may be an apology, to which the page should not add an error of its own.
    if (failed && this.#streamed.size === 0)
      this.#send({ type: 'error', errorText: 'The message could not be answered.' });
    else this.#send({ type: 'finish', finishReason: failed ? 'error' : 'stop' });
    this.#write('data: [DONE]');
    this.#stream.close();
    this.#ended.abort();
  }

  #sendChanged(key: string, event: object): void {
    const json = JSON.stringify(event);
    if (json !== this.#data.get(key)) this.#write(`data: ${json}`);
    this.#data.set(key, json);
  }

  #send(event: object): void {
    this.#write(`data: ${JSON.stringify(event)}`);
  }

  #write(line: string): void {
    if (!this.ended.aborted) this.#stream.enqueue(Buffer.from(`${line}\n\n`));
  }
}
