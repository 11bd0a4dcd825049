import type { Platform } from '../../test/platforms/support/platform.js';
import type { Api, Call, Reply } from '../../test/platforms/support/stand-in.js';
import { ok, USERS } from '../../test/platforms/support/telegram.js';

const POSTS = ['sendMessage', 'sendRichMessage', 'chat.postMessage', 'chat.startStream'];
const EDITS = ['editMessageText', 'chat.update'];
const APPENDS = ['chat.appendStream', 'chat.stopStream'];
const DRAFTS = ['sendMessageDraft', 'sendRichMessageDraft'];
const DELETES = ['deleteMessage', 'chat.delete'];

const methodOf = ({ path }: Call) => path.split('/').at(-1)!;

/** The text of a post or an edit on Telegram. */
export const textOf = (body: Call['body']): string => body.text ?? body.rich_message.markdown;

/** A platform's API that also keeps what its one chat shows. A message is the bodies of the calls that wrote it. */
export function withScreen(platform: Platform) {
  const screen = { messages: new Map<string, string>(), draft: '' };
  let lastId = 1000;

  function sent(id: string, { body }: Call): Reply {
    if (platform.name === 'slack') return { json: { ok: true, channel: body.channel, ts: id } };
    const chat = { id: Number(body.chat_id), type: 'private' };
    return ok({ message_id: Number(id), date: 1_700_000_000, chat, from: USERS.self, text: textOf(body) });
  }

  const api: Api = {
    readPost: (call) =>
      methodOf(call) === 'sendRichMessage'
        ? { chat: call.body.chat_id, text: textOf(call.body) }
        : platform.readPost(call),
    async answer(call, standIn) {
      const reply = await platform.answer(call, standIn);
      if (!reply || reply === 'drop' || reply.status) return reply;
      const method = methodOf(call);
      const content = JSON.stringify(call.body);
      const id = String(POSTS.includes(method) ? ++lastId : (call.body.message_id ?? call.body.ts));
      if (DRAFTS.includes(method)) screen.draft = content;
      if (DELETES.includes(method)) screen.messages.delete(id);
      if (![...POSTS, ...EDITS, ...APPENDS].includes(method)) return reply;
      screen.draft = '';
      screen.messages.set(id, APPENDS.includes(method) ? screen.messages.get(id) + content : content);
      return sent(id, call);
    },
  };
  return { api, screen };
}
