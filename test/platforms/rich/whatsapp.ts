import type { RichPlatform, Seen } from '../support/rich.js';
import type { Call } from '../support/stand-in.js';
import { refusal, whatsapp } from '../support/whatsapp.js';

const invalid = refusal(400, 100, 'Invalid parameter');
const MEDIA = /^(text\/plain|image\/(jpeg|png)|audio\/|video\/(mp4|3gpp)|application\/(pdf|msword|vnd\.))/;
const STYLES = { '*': 'bold', _: 'italic', '~': 'strike' };
/** A marker counts at the edge of a word, with no space inside it and its partner on the same line. */
const MARKUP =
  /```([^]+?)```|`([^`\n]+)`|https?:\/\/\S+|(?<![\p{L}\p{N}])([*_~])(?![\s\u200B])(.*?\S)\3(?![\p{L}\p{N}])|^> /gmu;

function read(body: Call['body'], file?: Seen['file']): Seen {
  const source = body.text?.body ?? body.interactive?.body.text ?? '';
  const styles = { bold: [] as string[], italic: [] as string[], strike: [] as string[], code: [] as string[] };
  const note = (style: string, text: string) => (styles[style].push(text), text);
  const render = (text: string) =>
    text.replace(MARKUP, (whole, block, inline, marker, inner) => {
      if (block ?? inline) return note('code', block ?? inline);
      return marker ? note(STYLES[marker], render(inner)) : whole.replace(/^> /, '');
    });
  return {
    text: render(source),
    size: source.length,
    ...styles,
    links: [],
    // Every chat is with one person.
    pings: false,
    fetches: body.text?.preview_url === true,
    file,
    buttons: (body.interactive?.action.buttons ?? []).map(({ reply }) => {
      const { a: id, v: value } = JSON.parse(reply.id.replace(/^chat:/, ''));
      return { id, label: reply.title, ...(value !== undefined && { value }) };
    }),
  };
}

function isValid({ text, interactive }: Call['body']) {
  if (!interactive) return text.body.length > 0 && text.body.length <= 4096;
  const replies = interactive.action.buttons.map(({ reply }) => reply);
  return (
    interactive.body.text.length > 0 &&
    interactive.body.text.length <= 1024 &&
    replies.length <= 3 &&
    replies.every(({ id, title }) => id.length <= 256 && title.length <= 20) &&
    new Set(replies.map(({ title }) => title)).size === replies.length
  );
}

export default {
  name: 'whatsapp',
  can: ['files', 'buttons', 'react', 'typing'],
  file: { name: 'größe 1.pdf', mimeType: 'application/pdf', data: Buffer.from('%PDF-1.4\r\n\xFF', 'latin1') },
  tooManyBytes: 100 * 2 ** 20 + 1,
  create() {
    const messages: Seen[] = [];
    const reactions: string[] = [];
    const media: NonNullable<Seen['file']>[] = [];
    let [lastId, typings] = [0, 0];

    const answer: typeof whatsapp.answer = async ({ path, body, bytes, contentType }) => {
      if (path.endsWith('/99/media')) {
        const form = await new Response(new Uint8Array(bytes), { headers: { 'content-type': contentType } }).formData();
        const file = form.get('file') as File;
        if (!MEDIA.test(file.type)) return invalid;
        const data = Buffer.from(await file.arrayBuffer());
        return { json: { id: String(media.push({ name: '', mimeType: file.type, data })) } };
      }
      if (!path.endsWith('/99/messages')) return undefined;
      if (body.typing_indicator) {
        if (body.status !== 'read' || !body.message_id?.startsWith('wamid.')) return invalid;
        typings++;
        return { json: { success: true } };
      }
      const content = body[body.type];
      if (body.type === 'reaction') reactions.push(content.emoji);
      else if (content.id) messages.push(read({}, { ...media[content.id - 1]!, name: content.filename }));
      else if (isValid(body)) messages.push(read(body));
      else return invalid;
      return { json: { messaging_product: 'whatsapp', messages: [{ id: `wamid.sent${++lastId}` }] } };
    };

    return {
      platform: {
        ...whatsapp,
        answer,
        readPost: ({ body }) => (body.type ? { chat: body.to, text: body.text?.body ?? '' } : undefined),
      },
      chat: {
        messages: () => messages,
        reactions: () => reactions,
        typings: () => typings,
        rejectMarkup() {},
        clear: () => void messages.splice(0),
      },
    };
  },
} satisfies RichPlatform;
