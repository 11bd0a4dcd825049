import { html, raw } from 'hono/html';
import { decodeAddress } from '../../../core/address.js';
import { onceField } from '../once.js';
import { type Chat, usualAgent } from '../read-chats.js';
import type { Visit } from '../visit.js';
import { CHAT_SCRIPT } from './chat-script.js';
import { type Html, layout } from './layout.js';
import { badge, chatPath, choice, excerpt, inline, runsOfChat } from './parts.js';
import { localTime, time } from './time.js';
import { transcript } from './transcript.js';

export const NAME_MAX_CHARS = 100;

/** `name` is what the platform calls the chat. The script renews each part that is `data-live`. */
export function chatPage(visit: Visit, chat: Chat, name?: string): Html {
  const { address, runs, pause } = chat;
  const { adapter, threadId } = decodeAddress(address, Infinity);
  const direct = runs.find(({ triggered, input }) => !triggered && input.event === 'direct');
  const writer = runs.length === 0 ? chat.page.items.find(({ from }) => from === 'person')?.name : undefined;
  // Both buttons keep their places, so that the second click of a double one lands on a disabled button.
  const action = (label: string, disabled: boolean) =>
    html`<form method="post" action="${chatPath(address)}/${label.toLowerCase()}"><button ${disabled && 'disabled'}>${label}</button></form>`;
  const state = pause
    ? html`${badge('Paused', 'warn')} Until ${time(visit, pause.until, localTime(visit, pause.until, 'day'))}.
      Then, or on Resume, the bot answers an unanswered last message. ${pause.reason && excerpt(pause.reason)}`
    : html`${badge('Active', 'good')} The bot answers here. Pause silences it at once.`;

  const content = html`<div class="title chat">
      <a class="back" href="/console/chats" aria-label="All chats">‹</a>
      <div class="name">
        <h1>${inline(direct?.input.message.author.name ?? name ?? writer ?? threadId)}</h1>
        <small><a href="${runsOfChat(address)}">Its runs</a> · on ${inline(adapter)} · ${inline(threadId)}</small>
      </div>
      <div class="switch" id="switch" data-live>${action('Pause', pause !== undefined)}${action('Resume', !pause)}</div>
    </div>
    <article class="card desk">
      <div class="state" id="state" data-live>${state}</div>
      <section class="transcript" id="transcript" aria-label="Transcript" tabindex="0" data-live>${transcript(visit, chat)}</section>
      <div class="news">
        <p class="banner warn" id="stale" hidden>New messages cannot be loaded. <a href="${visit.here}">Reload</a></p>
        <button class="primary" id="unread" hidden>New messages</button>
      </div>
      <noscript><p><a href="${visit.here}">Look for new messages</a></p></noscript>
      ${answerForm(visit, chat)}
    </article>
    <script id="chat-script">${raw(CHAT_SCRIPT)}</script>`;
  return layout(visit, 'Chat', content);
}

function answerForm({ agents }: Visit, chat: Chat): Html {
  return html`<form class="filter" id="answer" method="post" action="${chatPath(chat.address)}/say" autocomplete="off">
    <textarea name="text" rows="2" dir="auto" aria-label="Answer as staff" placeholder="Answer as staff" required></textarea>
    <input name="by" maxlength="${NAME_MAX_CHARS}" dir="auto" aria-label="Your name, for the record" placeholder="Your name">
    ${agents.length > 1 && choice('Agent', 'agent', agents, usualAgent(chat, agents) ?? '')}
    ${onceField()}<button class="primary">Send</button>
  </form>`;
}
