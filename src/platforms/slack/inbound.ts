import type { Inbound } from '../inbound.js';
import { wrap } from '../wrap.js';
import { readMarkup } from './markup.js';

interface Inside {
  agentView: boolean;
  resolvedContent(event: SlackEvent, text: string, attachments?: unknown): unknown;
}

interface SlackEvent {
  text?: string;
  attachments?: unknown[];
  blocks?: { type: string }[];
}

const MARK = 'slack:event-delivered:';

/** An event's text once the adapter has looked up the names in its mentions. */
const namedTexts = new WeakMap<SlackEvent, string>();

export const inbound: Inbound<Inside> = {
  patch(adapter) {
    wrap(adapter, 'resolvedContent', (build) => (event, text, attachments) => {
      if (text !== event.text) namedTexts.set(event, text);
      return build(event, text, attachments);
    });
  },

  state: (state) => ({
    async get<Value>(key: string) {
      // It marks each event before handing it over, and would then drop the redelivery that a 503 asks for.
      if (key.startsWith(MARK)) return null;
      // It waits 2 s for a link's preview, out of the 3 s that Slack waits for us.
      return key.startsWith('slack:unfurls:') ? ({} as Value) : state.get<Value>(key);
    },
    async set(key, value, ttlMs) {
      if (!key.startsWith(MARK)) await state.set(key, value, ttlMs);
    },
  }),
  // A direct message in the agent view waits for a look-up in the state.
  handsOverLate: (adapter) => adapter.agentView,

  correct(message, adapter) {
    // It starts even if `auth.test` fails, and then takes its own messages for another bot's.
    if (!adapter.botUserId && message.author.isBot === true) message.author.isMe = true;

    // Its text has been through Markdown: `2*3*4` is `234`, and a link with a label has lost its URL.
    const event = message.raw as SlackEvent | undefined;
    if (typeof event?.text !== 'string') return;
    const hasMore = event.attachments?.length || event.blocks?.some(({ type }) => type.endsWith('table'));
    const more = hasMore ? adapter.parseMessage({ ...event, text: '' }).text : '';
    message.text = [readMarkup(namedTexts.get(event) ?? event.text), more].filter(Boolean).join('\n\n');
  },
};
