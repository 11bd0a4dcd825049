import { ValidationError } from '../../core/errors.js';
import type { Json } from '../../core/messages.js';
import type { ConversationMessage, RunContext } from '../../core/run.js';

type File = NonNullable<ConversationMessage['files']>[number];

/** All that came with the question is shown, up to the size of an album. Earlier files fill it up to a few. */
const SHOWN = { least: 4, most: 10 };
const SHOWABLE = /^(image\/(png|jpeg|gif|webp)|application\/pdf)(;|$)/i;
const NOT_SHOWN = '(A file of this message cannot be shown to you.)';

/** The files that a model is to see of these messages, which end in the question and whatever it has answered. */
export function filesToShow(messages: readonly ConversationMessage[]): Set<File> {
  const asked = messages.findLastIndex(({ role }) => role === 'user');
  // A burst is several messages with no answer between them.
  const since = messages.findLastIndex(({ role }, index) => index < asked && role !== 'user') + 1;
  const showable = (from: number) =>
    messages
      .slice(from)
      .flatMap(({ files = [] }) =>
        files.filter(({ type, mimeType }) => (mimeType ? SHOWABLE.test(mimeType) : type === 'image')),
      );
  return new Set(showable(0).slice(-Math.min(Math.max(showable(since).length, SHOWN.least), SHOWN.most)));
}

/** Messages as the AI SDK takes them: with the bytes of the files that are `shown`, and a word on each of the others. */
export async function withFiles(
  messages: readonly ConversationMessage[],
  shown: Set<File>,
  readFile: RunContext['readFile'],
): Promise<ConversationMessage[]> {
  async function toPart(file: File): Promise<object> {
    const { ref, name, mimeType } = file;
    const data = shown.has(file) && (await readFile(ref).catch(unlessGone));
    if (!data) return { type: 'text', text: NOT_SHOWN };
    const mediaType = mimeType?.split(';')[0]?.toLowerCase();
    // A chat's photo that declares no type is a JPEG.
    return { type: 'file', data, mediaType: mediaType ?? 'image/jpeg', filename: name };
  }

  return Promise.all(
    messages.map(async ({ files, ...message }) => {
      if (!files) return message;
      const { content } = message;
      const words = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
      return { ...message, content: [...words, ...((await Promise.all(files.map(toPart))) as Json[])] };
    }),
  );
}

function unlessGone(error: unknown): undefined {
  if (error instanceof ValidationError) return undefined;
  throw error;
}
