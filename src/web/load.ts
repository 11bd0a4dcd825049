import { toStatusData, toUiMessage } from './messages.js';
import type { Streamed } from './post.js';
import type { ServeContext } from './public.js';

const PAGE = 100;

/** A page of the transcript. Only the latest has an ETag, since the version covers no more. */
export async function load(
  request: Request,
  threadId: string,
  context: ServeContext,
  onSize: (chars: number) => void,
): Promise<Response> {
  const after = new URL(request.url).searchParams.get('after') ?? undefined;
  // The version first: one that is too old only costs another load.
  const etag = after === undefined ? `"${await context.version(threadId)}"` : undefined;
  const headers = etag ? { etag } : undefined;
  // A proxy that compresses makes the tag a weak one.
  if (etag && request.headers.get('if-none-match')?.includes(etag)) return new Response(null, { status: 304, headers });

  // The status before the entries, so that a chat which is idle has its whole answer.
  const status = await context.status(threadId);
  const entries = await context.transcript(threadId, { after, limit: PAGE + 1 });
  const page = {
    messages: entries.slice(-PAGE).map(toUiMessage),
    hasEarlier: entries.length > PAGE || undefined,
    status: status.state === 'idle' ? undefined : toStatusData(status),
  };
  const json = JSON.stringify(page);
  onSize(json.length);
  return new Response(Buffer.from(json), { headers: { ...headers, 'content-type': 'application/json' } });
}

/** What is under way in a chat, from the message that is being written. A page that has loaded that one replaces it by its id. */
export async function findUnderWay(threadId: string, context: ServeContext): Promise<Streamed | undefined> {
  const { runIds } = await context.status(threadId);
  if (runIds.length === 0) return undefined;
  const [last] = await context.transcript(threadId, { limit: 1 });
  const runs = await Promise.all(runIds.map(context.progress));
  const sent = runs.flatMap((run) => run?.sent.map(({ id }) => id) ?? []);
  const messageId = runs.find((run) => run?.writing)?.writing ?? sent.find((id) => id === last?.id);
  // With the entry, all that came after it.
  const known = new Set(messageId ? sent.slice(0, sent.indexOf(messageId)) : sent);
  return { threadId, runIds, known, messageId, needsReload: true };
}
