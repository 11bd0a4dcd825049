import { html } from 'hono/html';
import { decodeAddress } from '../../../core/address.js';
import type { ChatSummary } from '../../engine/admin/chat-list.js';
import type { NumberedPage, Page } from '../paging.js';
import type { NamedChat } from '../read-chats.js';
import type { Visit } from '../visit.js';
import { type Html, layout, tab } from './layout.js';
import { badge, chatPath, excerpt, inline, nameOf, numberedPager, pager, rows } from './parts.js';
import { time } from './time.js';

export const PAUSED_PATH = '/console/chats/paused';

export function chatsPage(visit: Visit, page: Page<NamedChat, { at: Date }>, search: string): Html {
  const stoppedAt = page.stoppedAt?.at;
  const list = page.items.map((chat) => chatRow(visit, chat));
  const none = stoppedAt ? 'No chat so far.' : search ? 'No chat matches this search.' : 'There are no chats here.';
  const content = html`${title(false)}
    <form class="filter" role="search" action="/console/chats">
      <label>Name or words <input type="search" name="q" value="${search}" maxlength="1000" dir="auto"></label>
      <button>Search</button>
    </form>
    ${rows(list, none)}${pager(visit, page, stoppedAt)}`;
  return layout(visit, 'Chats', content);
}

export function pausedPage(visit: Visit, page: NumberedPage<NamedChat>): Html {
  const list = page.items.map((chat) => chatRow(visit, chat));
  return layout(
    visit,
    'Paused chats',
    html`${title(true)}${rows(list, 'No chat is paused.')}${numberedPager(visit, page)}`,
  );
}

const title = (isPaused: boolean) => html`<div class="title"><h1>Chats</h1>
  <nav class="tabs" aria-label="Chats">${tab('All', '/console/chats', !isPaused)}${tab('Paused', PAUSED_PATH, isPaused)}</nav>
</div>`;

function chatBadge({ pause, isWaiting }: ChatSummary): Html {
  if (isWaiting) return badge('Waiting', 'warn');
  return pause ? badge('Paused', 'busy') : badge('Active', 'plain');
}

export function chatRow(visit: Visit, chat: NamedChat): Html {
  const { address, name, said, pause, at = said?.at } = chat;
  const { adapter, threadId } = decodeAddress(address, Infinity);
  return html`<a class="row" href="${chatPath(address)}">
    ${chatBadge(chat)}
    <strong>${nameOf({ id: threadId, name })}</strong>
    <span class="age">${at && time(visit, at)}</span>
    ${said && excerpt(said.by ? `${said.by}: ${said.text}` : said.text)}
    ${pause?.reason && html`<small>${excerpt(pause.reason)}</small>`}
    <small>${inline(adapter)}${pause && html` · paused ${time(visit, pause.since)}`}</small>
  </a>`;
}
