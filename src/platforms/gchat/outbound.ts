import type { Button } from '../../core/outgoing.js';
import { defuse, defuseEmoji } from '../../text/escapes.js';
import { keepAnswers, noteAnswer } from '../adapter-error.js';
import type { Draft, Outbound } from '../outbound.js';
import { sentText } from '../sent-text.js';
import { relyOn, wrap } from '../wrap.js';
import { toStyled } from './markdown.js';

/** Its own calls would expand `{{emoji:…}}` in code, send no text beside a card, and lose the headers of a 429. */
interface Inside {
  chatApi: {
    spaces: {
      messages: Record<'create' | 'update' | 'delete', (request: object) => Promise<{ data: { name: string } }>>;
    };
  };
  endpointUrl?: string;
  decodeThreadId(threadId: string): { spaceName: string; threadName?: string };
  assertMessageInSpace(threadId: string, messageId: string): void;
  handleGoogleChatError(error: unknown, context?: string): never;
}

/** Chat limits only the message as a whole, to 32,000 bytes. These leave room for the longest text. */
const MAX_BUTTONS = 25;
const BUTTONS_MAX_BYTES = 4000;

/** `<users/all>` pings a whole space. */
const defuseUsers = (text: string) => defuse(text, /<(?=users\/)/gi);

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    relyOn(adapter, 'decodeThreadId', 'assertMessageInSpace');
    wrap(adapter, 'handleGoogleChatError', (handle) => (error, context) => {
      noteAnswer(error);
      return handle(error, context);
    });
  },

  escape: (text) => defuseEmoji(defuseUsers(text)),
  markdown: toStyled,

  async post(adapter: Inside, threadId, draft) {
    const { spaceName, threadName } = adapter.decodeThreadId(threadId);
    // What a notification shows of a card.
    const fallbackText = draft.markup ? defuseUsers(draft.text.match(/^.{0,200}/u)?.[0] ?? '') : undefined;
    const { data } = await adapter.chatApi.spaces.messages.create({
      parent: spaceName,
      messageReplyOption: threadName && 'REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD',
      requestBody: { ...(await toMessage(draft, adapter)), fallbackText, thread: threadName && { name: threadName } },
    });
    return { id: data.name };
  },

  edits: {
    async edit(adapter, threadId, name, draft) {
      adapter.assertMessageInSpace(threadId, name);
      const requestBody = await toMessage(draft, adapter);
      return adapter.chatApi.spaces.messages.update({ name, updateMask: 'text,cardsV2', requestBody });
    },
    async remove(adapter, threadId, name) {
      adapter.assertMessageInSpace(threadId, name);
      return adapter.chatApi.spaces.messages.delete({ name });
    },
    // A space takes one write a second, from all of its apps.
    everyMs: () => 2000,
  },

  buttons: {
    links: true,
    problem: (buttons) =>
      buttons.length > MAX_BUTTONS || Buffer.byteLength(JSON.stringify(buttons)) > BUTTONS_MAX_BYTES
        ? `a message takes at most ${MAX_BUTTONS}, and together at most ${BUTTONS_MAX_BYTES} bytes of JSON`
        : undefined,
  },
};

async function toMessage(draft: Draft, { endpointUrl }: Inside): Promise<object> {
  const buttons = draft.buttons.map((button) => ({ text: button.label, onClick: toClick(button, endpointUrl) }));
  const widgets = [
    ...(draft.markup ? [{ textParagraph: { text: draft.markup } }] : []),
    ...(buttons.length > 0 ? [{ buttonList: { buttons } }] : []),
  ];
  return {
    text: draft.markup ? '' : await sentText(draft, 'gchat'),
    cardsV2: widgets.length > 0 ? [{ cardId: 'reply', card: { sections: [{ widgets }] } }] : [],
  };
}

/** An add-on's click goes to the URL in `function`. The one that the adapter infers is wrong behind a proxy. */
function toClick(button: Button, endpointUrl: string | undefined): object {
  if ('url' in button) return { openLink: { url: button.url } };
  const parameters = [{ key: 'actionId', value: button.id }];
  if (button.value !== undefined) parameters.push({ key: 'value', value: button.value });
  return { action: { function: endpointUrl ?? button.id, parameters } };
}
