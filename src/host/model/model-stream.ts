import type { LanguageModelMiddleware } from 'ai';

type Call = Parameters<NonNullable<LanguageModelMiddleware['wrapGenerate']>>[0];
type Generated = Awaited<ReturnType<Call['doGenerate']>>;
type Written = Extract<Generated['content'][number], { type: 'text' | 'reasoning' }>;

/** @internal Makes a streamed call, tells `onText` of its words as they come, and returns what an unstreamed one would. */
export async function readStream(doStream: Call['doStream'], onText: (text: string) => void): Promise<Generated> {
  const { stream, request, response } = await doStream();
  const content: Generated['content'] = [];
  const open = new Map<string, Written>();
  let warnings: Generated['warnings'] = [];
  let finish: Pick<Generated, 'finishReason' | 'usage' | 'providerMetadata'> | undefined;

  for await (const part of stream) {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const id = `${type}:${part.id}`;
        const written = open.get(id) ?? ({ type, text: '' } as Written);
        if (!open.has(id)) content.push(written);
        if (part.type.endsWith('-end')) open.delete(id);
        else open.set(id, written);
        // A thinking block's signature comes this way, and the provider wants it back.
        if (part.providerMetadata) written.providerMetadata = part.providerMetadata;
        if ('delta' in part) written.text += part.delta;
        if (part.type === 'text-delta') onText(part.delta);
        break;
      }
      case 'tool-call':
      case 'tool-result':
      case 'source':
        content.push(part);
        break;
      case 'stream-start':
        warnings = part.warnings;
        break;
      case 'finish':
        finish = part;
        break;
      case 'error':
        throw asError(part.error);
    }
  }
  if (!finish) throw new Error("The model's stream ended before its answer did.");
  const { finishReason, usage, providerMetadata } = finish;
  return { content, finishReason, usage, providerMetadata, warnings, request, response };
}

/** In mid-stream a provider has no status left to give, so it only names its trouble. */
function asError(cause: unknown): Error {
  if (cause instanceof Error) return cause;
  const outage = /overloaded|rate.?limit|unavailable/i.test(JSON.stringify(cause) ?? '');
  return Object.assign(new Error("The model's stream ended in an error.", { cause }), { outage });
}
