import { Actions, type Adapter, type AdapterPostableMessage, Button, Card, CardText, LinkButton } from 'chat';
import type { OutgoingFile } from '../core/outgoing.js';
import type { Draft } from './profile.js';
import { fetchBefore } from './quotes.js';

/** For each of the calls below, the member of a profile that asks for it, and the `Adapter` method that it needs. */
export const SDK_METHODS = {
  post: ['post', 'postMessage'],
  edit: ['edits', 'editMessage'],
  remove: ['edits', 'deleteMessage'],
  upload: ['files', 'postMessage'],
  reactions: ['reactions', 'addReaction'],
  typing: ['typing', 'startTyping'],
  history: ['history', 'fetchMessages'],
} as const;

export type Calls = ReturnType<typeof sdkCalls>;

/** Each ability, as the Chat SDK's own interface has it. */
export function sdkCalls(adapter: Adapter, takesCommonMark = false, escape: (text: string) => string = String) {
  function toPostable({ kind, text, buttons }: Draft): AdapterPostableMessage {
    if (buttons.length === 0) return kind === 'markdown' && takesCommonMark ? { markdown: text } : { raw: text };
    const actions = Actions(buttons.map((button) => ('id' in button ? Button(button) : LinkButton(button))));
    return { card: Card({ children: [CardText(text), actions] }), fallbackText: text };
  }
  return {
    post: (threadId: string, draft: Draft, _key: string): Promise<{ id: string }> =>
      adapter.postMessage(threadId, toPostable(draft)),
    edit: (threadId: string, id: string, draft: Draft): Promise<unknown> =>
      adapter.editMessage(threadId, id, toPostable(draft)),
    remove: (threadId: string, id: string): Promise<unknown> => adapter.deleteMessage(threadId, id),
    upload(this: void, threadId: string, { name, data, mimeType }: OutgoingFile, _key: string): Promise<unknown> {
      const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
      return adapter.postMessage(threadId, { raw: '', files: [{ filename: name, data: bytes, mimeType }] });
    },
    reactions: (threadId: string, messageId: string, emoji: string): Promise<unknown> =>
      adapter.addReaction(threadId, messageId, emoji),
    typing: (threadId: string, _messageId: string, status?: string): Promise<unknown> =>
      adapter.startTyping(threadId, status && escape(status)),
    history: (threadId: string, before: string, limit: number) => fetchBefore(adapter, threadId, before, limit),
  };
}
