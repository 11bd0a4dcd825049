import { type Clock, TIMED_OUT, within } from '../../core/clock.js';
import { CHAT_BODY_LIMIT_BYTES } from '../../core/constants.js';
import type { Settings } from '../settings.js';
import { Delivery } from './delivery.js';
import { readBody, replay } from './request-body.js';
import type { Serving } from './serve.js';

export interface WebhookInput {
  request: Request;
  /** The adapter's name, and the rest of the path for one whose profile has `serves.subpaths`. */
  subpath: string;
  /** The request comes straight from an HTTP parser, so its body cannot outgrow its declared length. It is read faster. */
  framed?: boolean;
}

const BODY_WAS_READ =
  'the request body was already read. Mount the webhook before any body parser, since signatures cover the raw bytes';

/** `running` gives nothing unless the channel is started. */
export function createWebhook(
  settings: Settings,
  running: () => ({ clock: Clock } & Pick<Serving, 'contextFor'>) | undefined,
): (input: WebhookInput) => Promise<Response> {
  const { addresses, holdMs: timeoutMs } = settings;
  const { webhooks, challenges = [], bodyLimitBytes = CHAT_BODY_LIMIT_BYTES } = settings.options;
  const links = new Map(webhooks?.map((adapter) => [adapter, addresses.link(adapter)]));

  return async ({ request, subpath: path, framed }) => {
    const [adapter = '', ...rest] = links.has(path) ? [path] : String(path).split('/');
    const [link, subpath] = [links.get(adapter), rest.join('/')];
    const { serve, serves } = link?.profile ?? {};
    if (!link || (rest.length > 0 && !(serve && serves?.subpaths?.test(subpath)))) return answer(404, 'Not found');
    const methods = (serve && serves?.methods) || (serve || challenges.includes(adapter) ? ['POST', 'GET'] : ['POST']);
    if (!methods.includes(request.method)) return answer(405, 'Method not allowed', { allow: methods.join(', ') });
    const redeliver = () =>
      answer(503, serve ? 'The chat is not available. Try again shortly.' : 'Not stored; deliver it again');
    const started = running();
    if (!started) return redeliver();

    const report = (problem: string, cause?: unknown) => link.workarounds.report(problem, cause);
    const delivery = new Delivery(link, request.method === 'GET');
    const read = async () => {
      // No signature guards a served chat, so it does not share a limit that was raised for a platform.
      const shared = Math.min(bodyLimitBytes, serve ? CHAT_BODY_LIMIT_BYTES : Infinity);
      const limitBytes = (serve && serves?.bodyLimitBytes) || shared;
      const body = await readBody(request, limitBytes, framed);
      if (body === 'too large') return answer(413, `The body is above ${limitBytes} bytes`);
      if (body === 'broken') return answer(400, 'The body could not be read');
      if (body !== 'already read') return body;
      report(BODY_WAS_READ);
      return answer(500, 'The request body was already read');
    };
    // Outside the timeout, since a person's upload may be slow.
    const served = serve && request.method !== 'GET' ? await read() : new Uint8Array();
    if (served instanceof Response) return served;
    const handle = async () => {
      if (serve) return serve(request, started.contextFor(link, served, subpath));
      if (request.method === 'GET') return delivery.deliver(request);
      const body = await read();
      if (body instanceof Response) return body;
      return delivery.deliver(replay(request, body, link.patches.readsPlainly?.(link.adapter)), body);
    };

    // Caught here, since the adapter may throw long after the wait for it has ended.
    const serving = handle().catch((error: unknown) => report('the adapter threw while handling a webhook', error));
    const response = await within(started.clock, timeoutMs, serving);
    if (response !== TIMED_OUT) return response ?? redeliver();
    if (delivery.pending) report(`a webhook was answered 503 after waiting ${timeoutMs} ms for its messages`);
    return redeliver();
  };
}

function answer(status: number, text: string, headers?: Record<string, string>): Response {
  return new Response(text, { status, headers });
}
