import { Chat } from '@ai-sdk/react';
import { DefaultChatTransport } from 'ai';
import { api, chatId, type Message, post, Refusal, request, type Status } from './api.js';
import { repeat, state, update } from './state.js';

// Keeps the chat up to date: it loads the transcript, follows the stream while the bot works, and loads again.

type Page = { messages: Message[]; hasEarlier?: boolean; status?: Status };

const POLL_MS = 2000;
let loaded: Page = { messages: [] };
let etag = '';
let wantsEarlier = false;
let isStreamWhole = false;
let heard: Set<string> | undefined;

const transport = new DefaultChatTransport<Message>({ api, fetch: request });

export const chat = new Chat<Message>({
  id: chatId,
  transport,
  onData(part) {
    if (part.type === 'data-status') update({ status: part.data as Status });
    if (part.type === 'data-reload') isStreamWhole = true;
  },
});

async function withEarlier(page: Page, signal: AbortSignal): Promise<Page> {
  const response = await request(`${api}?id=${chatId}&after=${page.messages[0]?.metadata?.cursor}`, { signal });
  const { messages, hasEarlier }: Page = await response.json();
  return { ...page, hasEarlier, messages: [...messages, ...page.messages] };
}

/** Joins the latest page to the messages that are loaded, and fetches any that lie between. */
async function join(page: Page, signal: AbortSignal): Promise<Page> {
  if (!page.hasEarlier || loaded.messages.length === 0) return page;
  const ids = new Set(page.messages.map(({ id }) => id));
  const overlap = loaded.messages.findIndex(({ id }) => ids.has(id));
  if (overlap < 0) return join(await withEarlier(page, signal), signal);
  return { ...page, hasEarlier: loaded.hasEarlier, messages: [...loaded.messages.slice(0, overlap), ...page.messages] };
}

async function load(signal: AbortSignal): Promise<void> {
  const response = await request(`${api}?id=${chatId}`, { signal, headers: etag ? { 'if-none-match': etag } : {} });
  if (response.status === 200) {
    loaded = await join(await response.json(), signal);
    etag = response.headers.get('etag') ?? '';
  }
  if (wantsEarlier && loaded.hasEarlier) loaded = await withEarlier(loaded, signal);
  wantsEarlier = false;
  const { messages, hasEarlier = false, status = { state: 'idle' } } = loaded;
  chat.messages = messages;
  update({ isLoaded: true, hasEarlier, status, outage: undefined });
}

/** Picks the new answers for a screen reader, which should read out neither history nor half an answer. */
function announce(isWriting: boolean): void {
  const { messages } = loaded;
  const idsOf = (some: Message[]) => new Set(some.map(({ id }) => id));
  heard ??= idsOf(isWriting ? messages.slice(0, messages.findLastIndex(({ role }) => role === 'user') + 1) : messages);
  if (isWriting) return;
  const known = heard;
  const sinceOpening = messages.slice(messages.findIndex(({ id }) => known.has(id)) + 1);
  const news = sinceOpening.filter(({ id, role }) => role !== 'user' && !known.has(id));
  heard = idsOf(messages);
  if (news.length > 0) update({ news });
}

export const refresh = repeat(async (woken) => {
  try {
    await load(woken);
    const isWriting = state.status.state === 'working' || state.status.state === 'retrying';
    announce(isWriting);
    if (!isWriting || woken.aborted) return document.hidden ? 10 * POLL_MS : POLL_MS;

    isStreamWhole = false;
    woken.onabort = () => void chat.stop();
    await chat.resumeStream();
    if (!chat.error || isStreamWhole) return 200;
    const { error } = chat;
    chat.clearError();
    // With too many streams open in other tabs, polling has to do.
    if (error instanceof Refusal && error.status === 429) return POLL_MS;
    throw error;
  } catch (error) {
    const { status, waitMs } = error instanceof Refusal ? error : { status: 0, waitMs: 0 };
    const outage = status === 401 ? 'Your visit has ended. Reload the page.' : 'The connection is lost. Reconnecting…';
    if (!woken.aborted) update({ outage });
    return Math.max(waitMs, POLL_MS);
  }
});

export function loadEarlier(): void {
  wantsEarlier = true;
  refresh();
}

/** Shows a message that the bot has just stored, until the transcript has it. */
export function showDelivered(message: Message): void {
  if (!chat.messages.some(({ id }) => id === message.id)) chat.messages = [...chat.messages, message];
  refresh();
}

async function act(action: Promise<unknown>, failure: string): Promise<void> {
  update({ error: undefined });
  await action.catch(() => update({ error: failure }));
  refresh();
}

export function stop(): void {
  void act(request(`${api}?id=${chatId}`, { method: 'DELETE' }), 'The answer could not be stopped.');
}

export function tryAgain(): void {
  const asked = loaded.messages.findLast(({ role }) => role === 'user');
  if (asked) void act(post(asked, 'regenerate-message'), 'That could not be tried again. Please write to us anew.');
}
