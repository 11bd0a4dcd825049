import { type Clock, TIMED_OUT, within } from '../../core/clock.js';
import { CHAT_BODY_LIMIT_BYTES, CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError } from '../../core/errors.js';
import type { Link } from '../link.js';
import { Delivery } from './delivery.js';
import { readBody, replay } from './request-body.js';
import type { Serving } from './serve.js';

export interface WebhookInput {
  request: Request;
  /** The adapter's name. */
  subpath: string;
  /** The request comes straight from an HTTP parser, so its body cannot outgrow its declared length. It is read faster. */
  framed?: boolean;
}

interface WebhookSettings {
  name: string;
  /** The adapters that are served, by name. */
  links: Map<string, Link>;
  challenges: readonly string[];
  bodyLimitBytes: number;
  timeoutMs: number;
  /** Nothing unless the channel is started. */
  started: () => ({ clock: Clock } & Pick<Serving, 'contextFor'>) | undefined;
  report: (error: Error) => void;
}

const BODY_WAS_READ =
  'the request body was already read. Mount the webhook before any body parser, since signatures cover the raw bytes';

export function createWebhook(settings: WebhookSettings): (input: WebhookInput) => Promise<Response> {
  const { name, links, challenges, timeoutMs } = settings;

  return async ({ request, subpath, framed }) => {
    const link = links.get(subpath);
    if (!link) return answer(404, 'Not found');
    const { serve } = link.profile;
    const methods = serve || challenges.includes(subpath) ? ['POST', 'GET'] : ['POST'];
    if (!methods.includes(request.method)) return answer(405, 'Method not allowed', { allow: methods.join(', ') });
    const redeliver = () =>
      answer(503, serve ? 'The chat is not available. Try again shortly.' : 'Not stored; deliver it again');
    const started = settings.started();
    if (!started) return redeliver();

    const report = (problem: string, cause?: unknown) =>
      settings.report(
        new ChatError(CHAT_REQUEST_ERROR_CODE, `Channel "${name}", adapter "${subpath}": ${problem}.`, { cause }),
      );
    const delivery = new Delivery(link, request.method === 'GET');
    const handle = async () => {
      if (request.method === 'GET') {
        return serve ? serve(request, started.contextFor(link, new Uint8Array())) : delivery.deliver(request);
      }
      // No signature guards a served chat, so it does not share a limit that was raised for a platform.
      const bodyLimitBytes = Math.min(settings.bodyLimitBytes, serve ? CHAT_BODY_LIMIT_BYTES : Infinity);
      const body = await readBody(request, bodyLimitBytes, framed);
      if (body === 'too large') return answer(413, `The body is above ${bodyLimitBytes} bytes`);
      if (body === 'broken') return answer(400, 'The body could not be read');
      if (body === 'already read') {
        report(BODY_WAS_READ);
        return answer(500, 'The request body was already read');
      }
      if (serve) return serve(request, started.contextFor(link, body));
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
