import type { FormattedContent, Message } from 'chat';
import { lazyTree } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';
import { wrap } from '../wrap.js';
import { handOverAtOnce, lookUpReaction } from './incoming-reactions.js';
import { type Inside, needs, type SlackEvent } from './inside.js';
import { guardInstallations } from './installations.js';
import { readMarkup } from './markup.js';
import { acknowledgeOnceStored, closeSocket } from './socket.js';
import { leanState } from './state.js';
import { rememberChannels, servesSeveralWorkspaces } from './workspaces.js';

/** The subtypes that someone wrote. The rest are edits and notices. */
const WRITTEN = new Set([undefined, 'file_share', 'thread_broadcast', 'me_message', 'bot_message']);
const NAMED_MENTIONS = 50;

/** An event's text once the adapter has looked up the names in its mentions. */
export const namedTexts = new WeakMap<SlackEvent, string>();
let parsing = false;

export const patches: Patches<Inside> = {
  testedVersion: '4.41.1',
  needs,

  apply(adapter) {
    // It looks a command's sender up in the state. While that is away, the command goes on with the id for a name.
    const nameless = Object.create(adapter, { lookupUser: { value: async () => null } }) as Inside;
    const handle = Reflect.get(adapter, 'handleSlashCommand');
    adapter.handleSlashCommand = (...args) => handle.apply(adapter, args).catch(() => handle.apply(nameless, args));

    if (servesSeveralWorkspaces(adapter)) {
      guardInstallations(adapter);
      rememberChannels(adapter);
    }
    acknowledgeOnceStored(adapter);
    handOverAtOnce(adapter);

    wrap(adapter, 'resolvedContent', () => (event, text) => {
      if (text !== event.text) namedTexts.set(event, text);
      // Its own would look up the names in attachments and tables too, which `correct` does not keep.
      return adapter.content(event, text);
    });

    // It takes a message's text from the parsed tree. So it gets an unparsed one, and `formatted` is built anew on demand.
    wrap(adapter.formatConverter, 'toAst', (parse) => (text) => (parsing ? parse(text) : unparsed(text)));
    const defer = (message: Message, event: SlackEvent) => {
      message.formatted = lazyTree(() => parseContent(adapter, event));
      return message;
    };
    wrap(adapter, 'parseSlackMessage', (parse) => async (event, id) => defer(await parse(event, id), event));
    wrap(adapter, 'parseSlackMessageSync', (parse) => (event, id) => defer(parse(event, id), event));

    // It waits 2 s for a link's preview, out of the 3 s that Slack waits for us.
    wrap(adapter, 'enrichLinks', () => async (links) => links);
    // Each name is a call to Slack and a search of the whole text, and one message can hold thousands.
    wrap(adapter, 'resolveInlineMentions', (resolve) => async (text) => {
      const end = [...text.matchAll(/<[@#]/g)][NAMED_MENTIONS]?.index ?? text.length;
      return (await resolve(text.slice(0, end))) + text.slice(end);
    });

    // Its client retries for half an hour: long after our timeout, and on top of the sender's own retries.
    const { retryConfig = { retries: 0 }, rejectRateLimitedCalls = true } = adapter.webClientOptions ?? {};
    Object.assign(adapter._client, { retryConfig, rejectRateLimitedCalls });

    // It finds mentions even in some links and addresses, such as `josé@example.com`.
    wrap(adapter, 'resolveMessageMentions', (resolve) => async (post, threadId) => {
      return post.escaped ? post : resolve(post, threadId);
    });
    wrap(adapter.formatConverter, 'toSlackPayload', (convert) => (post) => {
      return post.escaped ? { text: post.raw } : convert(post);
    });
  },
  rewrite: (raw, adapter) => adapter.formatConverter.toSlackPayload({ raw }).text,

  state: (state, _adapter, watch) => leanState(state, watch),
  marksEvents: true,
  sendsActsOnce: true,
  // The user's own verifier may pass the request on.
  readsPlainly: (adapter) => !adapter.webhookVerifier,
  passesOptions: true,
  stopReceiving: closeSocket,
  lookUpReaction,
  countMessages: ({ event }: { event?: SlackEvent }) =>
    Number((event?.type === 'message' || event?.type === 'app_mention') && WRITTEN.has(event.subtype)),

  correct(message, adapter) {
    // It starts even if `auth.test` fails, and then takes its own messages for another bot's.
    if (!adapter.botUserId && message.author.isBot === true) message.author.isMe = true;

    // Its text has been through a tree, which keeps neither every space nor the body apart from the rest.
    const event = message.raw as SlackEvent | undefined;
    if (typeof event?.text !== 'string') return;
    const hasMore = event.attachments?.length || event.blocks?.some(({ type }) => type.endsWith('table'));
    const more = hasMore ? adapter.parseMessage({ ...event, text: '' }).text : '';
    message.text = [readMarkup(namedTexts.get(event) ?? event.text), more].filter(Boolean).join('\n\n');
  },
};

function unparsed(text: string): FormattedContent {
  const value = readMarkup(text);
  return { type: 'root', children: value ? [{ type: 'paragraph', children: [{ type: 'text', value }] }] : [] };
}

function parseContent(adapter: Inside, event: SlackEvent): FormattedContent {
  parsing = true;
  try {
    return adapter.content(event, namedTexts.get(event) ?? event.text ?? '');
  } finally {
    parsing = false;
  }
}
