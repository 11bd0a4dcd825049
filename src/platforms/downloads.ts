import type { Message } from 'chat';
import { type PlatformFailure, readFailure } from '../core/failure.js';
import type { AdapterProfile } from './profile.js';

/** Not 401, since the owner can put the bot's token right, and not 404, since the file may not be ready yet. */
const FINAL_STATUSES = new Set<unknown>([400, 403, 410, 413]);

/** The `maxBytes` that `fetchData` was given, while it makes its request. Most adapters stop at 25 MiB by themselves. */
export let downloadLimit: number | undefined;

/** Has each failed download say what it means: its `status`, the profile's `advice`, and `retryable: false` if it is final. */
export function explainDownloads(message: Message, readError: AdapterProfile['readError']): void {
  if (!message.attachments?.length) return;
  function explain(error: unknown): never {
    if (!(error instanceof Error)) throw error;
    const { status, temporary, advice } = readSdkRefusal(error) ?? readError?.(error) ?? {};
    const isFinal = FINAL_STATUSES.has(status) && !temporary;
    // Most adapters have the status of a download only in their error's text.
    const inText = Number(/Failed to (?:fetch|download) .*?file.*?: (\d{3})\b/.exec(error.message)?.[1]) || undefined;
    const facts = { status: status ?? readFailure(error).status ?? inText, advice, retryable: !isFinal };
    for (const [name, value] of Object.entries(facts)) if (value !== undefined) Reflect.set(error, name, value);
    throw error;
  }
  message.attachments = message.attachments.map((file) => {
    const download = file.fetchData?.bind(file);
    if (!download) return file;
    const fetchData = (maxBytes?: number) => {
      downloadLimit = maxBytes;
      try {
        return Promise.resolve(download()).catch(explain);
      } finally {
        downloadLimit = undefined;
      }
    };
    return { ...file, fetchData };
  });
}

/** What the adapters' HTTP clients will never fetch. Their errors have no code. */
function readSdkRefusal({ message, originalError }: Error & { originalError?: Error }): PlatformFailure | undefined {
  if (/over limit|maxContentLength/.test(originalError?.message ?? message))
    return { status: 413, advice: 'It is above maxBytes' };
  if (message.includes('exceeds the download limit')) return { status: 413, advice: "It is above the adapter's limit" };
  return /^Refusing to .* URL$/.test(message)
    ? { status: 400, advice: 'The adapter distrusts its address' }
    : undefined;
}
