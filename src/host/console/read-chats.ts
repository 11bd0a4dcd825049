import { unescape as unescapeUrl } from 'node:querystring';
import { decodeAddress } from '../../core/address.js';
import type { TranscriptEntry } from '../../core/chats.js';
import type { ChatSummary } from '../engine/admin/chat-list.js';
import type { Run } from '../engine/admin/runs.js';
import type { PausedChat } from '../engine/chats/chats.js';
import type { Engine } from '../engine/engine.js';
import type { Site } from '../http/site.js';
import { actionsAt, type ChatNames } from './chat-names.js';
import { type Page, readPage } from './paging.js';

const ENTRIES_PER_PAGE = 50;
/** How many of a chat's runs are searched for staff's answers. Up to 100 may be reminders. */
const LATEST_RUNS = 200;
/** How far back an entry is looked for, to find the page that begins with it. */
const DEPTHS = [200, 2000, 10_000];

export interface Chat {
  address: string;
  /** Newest first, as are the page's entries. */
  runs: Run[];
  page: Page<TranscriptEntry>;
  /** The entry that follows the page. */
  after?: string;
  pause?: PausedChat;
  /** How long entries are kept. */
  retentionMs: number;
}

export type NamedChat = ChatSummary & { name?: string };

/** Nothing, if nothing is stored of the chat. It throws a `ValidationError` for what is no address. */
export async function readChat(site: Site, address: string, after?: string): Promise<Chat | undefined> {
  const { engine } = site;
  const { chats } = engine;
  const { retentionMs } = engine.runs.chats;
  // Before the transcript, so that what a finished run has sent is in it.
  const runs = await engine.runs.list({ address, order: 'newest', limit: LATEST_RUNS });
  const page = await readPage(
    after,
    async (part) => ({ items: (await chats.transcript(address, part)).reverse() }),
    ENTRIES_PER_PAGE,
  );
  const pause = (await chats.paused()).find((pause) => pause.address === address);
  const isReal = runs.length > 0 || page.items.length > 0 || pause || (await isRemembered(site, address));
  return isReal ? { address, runs, page, after, pause, retentionMs } : undefined;
}

/** No row names a memory's chat, so this tries the keys that the address allows. Most direct chats' ids hold their person's. */
function isRemembered({ engine, channels }: Site, address: string): Promise<boolean> {
  const { adapter: account, threadId } = decodeAddress(address, Infinity);
  const channelId = actionsAt(channels, address)?.channelId() ?? threadId;
  const people = threadId
    .split(':')
    .slice(-2)
    .map((id) => unescapeUrl(id));
  const audiences = [`group:${channelId}`, ...people.map((id) => `direct:${id}`)];
  const keys = engine.agents.flatMap(({ name: agent }) =>
    [threadId, channelId].flatMap((chat) => audiences.map((audience) => ({ agent, account, chat, audience }))),
  );
  return engine.runs.chats.isRemembered(keys);
}

/** The `after` of the page that begins with an entry. Nothing if the latest page has it, or it is gone. */
export async function pageFrom({ chats }: Engine, address: string, entryId: string): Promise<string | undefined> {
  for (const limit of DEPTHS) {
    const entries = await chats.transcript(address, { limit });
    const index = entries.findIndex(({ id }) => id === entryId);
    if (index !== -1) return entries[index + ENTRIES_PER_PAGE]?.id;
  }
  return undefined;
}

/** A direct chat is named after its person. Only the platform knows a group's name. */
export function withNames(chats: ChatSummary[], chatName: ChatNames): Promise<NamedChat[]> {
  const nameOf = async ({ person, channel, address, writer }: ChatSummary) =>
    person ?? (await chatName({ channel, address })) ?? writer;
  return Promise.all(chats.map(async (chat) => ({ ...chat, name: await nameOf(chat) })));
}

/** The agent in whose queue and memory staff's answer goes, unless they choose another. */
export function usualAgent({ runs }: Chat, agents: string[]): string | undefined {
  return runs.find(({ agent }) => agents.includes(agent))?.agent ?? agents[0];
}
