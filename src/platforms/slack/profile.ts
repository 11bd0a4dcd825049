import { PLAIN, writeBlocks } from '../../text/markdown/write.js';
import { blocksOf, isPlain, toPost } from '../draft.js';
import type { AdapterProfile, Draft } from '../profile.js';
import { SECTION_MAX_CHARS, toMessage } from './blocks.js';
import { readClick } from './clicks.js';
import { toName } from './emoji.js';
import { readError, refusalOf } from './errors.js';
import { readReaction } from './incoming-reactions.js';
import type { Inside } from './inside.js';
import { escapeMarkup, readMarkup, toStatus } from './markup.js';
import { botNames, readQuotes, readThread, threadUnder } from './quotes.js';
import { markupAsRichText, richText } from './rich-text.js';
import { servesSeveralWorkspaces, workspacesAsTenants } from './workspaces.js';

export { patches } from './patches.js';

export const profile = (adapter: Inside): AdapterProfile => ({
  escape: escapeMarkup,
  markdown: (text) => ({ text: escapeMarkup(writeBlocks(blocksOf(text), PLAIN)), markup: richText(blocksOf(text)) }),
  post: (threadId, draft) => post(adapter, threadId, draft),
  edits: {
    // A workspace gets about 50 edits a minute.
    everyMs: 1500,
    edit: (threadId, ts, draft) => edit(adapter, threadId, ts, draft),
  },
  files: { maxBytes: 1e9 },
  buttons: {
    max: 25,
    labelChars: 75,
    idChars: 255,
    valueChars: 2000,
    urlChars: 3000,
    textChars: SECTION_MAX_CHARS,
    problem: (buttons) =>
      buttons.some((button) => 'id' in button && button.value === '') ? "a button's value cannot be empty" : undefined,
  },
  async reactions(threadId, messageId, emoji) {
    try {
      await adapter.addReaction(threadId, messageId, toName(emoji));
    } catch (error) {
      if (refusalOf(error) !== 'already_reacted') throw error;
    }
  },
  typing: (threadId, _, status) => adapter.startTyping(threadId, toStatus(status)),
  // Only a new message clears it, and in the agent view not even that.
  clearTyping: (threadId) => adapter.startTyping(threadId, ''),
  history: (threadId, ...range) => readThread(adapter, threadId, ...range),
  // Slack allows "several hundred" posts a minute to each workspace.
  rate: {
    posts: 300,
    perMs: 60_000,
    chat: { posts: 1, perMs: 1000 },
    edits: { posts: 50, perMs: 60_000 },
  },

  // A direct message in the agent view waits for a look-up in the state.
  handsOverLate: adapter.agentView,
  readError,
  readClick: (event) => readClick(event, adapter),
  readCommand: ({ channelId, triggerId, text }) => ({
    eventId: triggerId,
    threadId: channelId && `${channelId}:`,
    text: readMarkup(text),
  }),
  readReaction,
  readQuotes,
  threadUnder,
  botNames: (message) => botNames(message, adapter),
  ...(servesSeveralWorkspaces(adapter) && workspacesAsTenants(adapter)),
});

async function post(adapter: Inside, threadId: string, draft: Draft): Promise<{ id: string }> {
  if (isPlain(draft)) return adapter.postMessage(threadId, toPost(draft));
  const { channel, threadTs } = adapter.decodeThreadId(threadId);
  const message = toMessage(await rewritten(adapter, threadId, draft));
  const request = { channel, thread_ts: threadTs || undefined, unfurl_links: false, unfurl_media: false, ...message };
  return { id: (await adapter._client.chat.postMessage(await adapter.withToken(request))).ts };
}

async function edit(adapter: Inside, threadId: string, ts: string, given: Draft): Promise<unknown> {
  const { channel } = adapter.decodeThreadId(threadId);
  // Unlike a post, an edit is by default parsed as if a person had typed it.
  const update = async (draft: Draft) =>
    adapter._client.chat.update(await adapter.withToken({ ...toMessage(draft), channel, ts, parse: 'none' }));
  const draft = await rewritten(adapter, threadId, given);
  try {
    return await update(draft);
  } catch (error) {
    if (refusalOf(error) !== 'block_mismatch') throw error;
    // Only rich text can replace rich text. It is not the first choice, since Slack applies no `*bold*` in it.
    return update({ ...draft, markup: markupAsRichText(draft.text) });
  }
}

/** A text that is not escaped gets the adapter's rewrites, as it does in a plain post. */
async function rewritten(adapter: Inside, threadId: string, draft: Draft): Promise<Draft> {
  const post = await adapter.resolveMessageMentions(toPost(draft), threadId);
  return { ...draft, text: adapter.formatConverter.toSlackPayload(post).text };
}
