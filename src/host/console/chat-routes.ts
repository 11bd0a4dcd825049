import { hash, randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { unlessInvalid, ValidationError } from '../../core/errors.js';
import type { Engine } from '../engine/engine.js';
import type { ChatNames } from './chat-names.js';
import { chatPage, NAME_MAX_CHARS } from './pages/chat.js';
import { pausedPage } from './pages/chats.js';
import { numberedPage } from './paging.js';
import { type Chat, readChat, readPausedChats, usualAgent } from './read-chats.js';
import { missing, refuse } from './refuse.js';
import { addressOf } from './run-filter.js';
import { type Ctx, type Env, link } from './visit.js';

const NO_SUCH = 'Nothing is stored of this chat. Its address may be mistyped, or its runs pruned or erased.';
const VISIBLE = /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

export function chatRoutes(engine: Engine, chatName: ChatNames): Hono<Env> {
  const { chats } = engine;
  const routes = new Hono<Env>();

  const read = async (c: Ctx) => readChat(engine, addressOf(c.req.param('chat') ?? ''), c.req.query('after'));
  const find = (c: Ctx) => read(c).catch(unlessInvalid);

  /** A form acts only on a chat that is stored, so that a mistyped address reaches no stranger. */
  function onForm(name: string, act: (chat: Chat, c: Ctx) => Promise<Response | void>): void {
    routes.post(`/:chat/${name}`, async (c) => {
      const chat = await find(c);
      if (!chat) return refuse(c, 404, 'no-chat');
      try {
        return (await act(chat, c)) ?? c.redirect(c.var.visit.here, 303);
      } catch (error) {
        if (!(error instanceof ValidationError)) throw error;
        return refuse(c, 400, 'unreachable');
      }
    });
  }

  routes.get('/', async (c) =>
    c.html(pausedPage(c.var.visit, numberedPage(await readPausedChats(engine), c.req.query('page')))),
  );

  routes.get('/:chat', async (c) => {
    const chat = await find(c);
    if (!chat) return missing(c, NO_SUCH, '/console/chats');
    const [latest] = chat.runs;
    return c.html(chatPage(c.var.visit, chat, latest && (await chatName(latest))));
  });

  onForm('pause', ({ address }) => chats.pause(address));
  onForm('resume', ({ address }) => chats.resume(address));
  onForm('say', async (chat, c) => {
    const { visit, form } = c.var;
    const { by = '', once, agent = usualAgent(chat, visit.agents) ?? '' } = form;
    // A browser sends each line break as CRLF.
    const text = (form.text ?? '').replace(/\r\n?/g, '\n').trim();
    if (!VISIBLE.test(text)) return refuse(c, 400, 'blank');
    if (by.length > NAME_MAX_CHARS) return refuse(c, 400, 'long-name');
    if (!visit.agents.includes(agent)) return refuse(c, 400, 'no-agent');
    // With the text, since other words in a form that was sent before are another answer.
    const key = hash('sha256', JSON.stringify([once || randomUUID(), text]));
    await chats.say(chat.address, text, { key, by, agent });
    return c.redirect(link(visit.here, { sent: once }), 303);
  });
  return routes;
}
