import { hash, randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { unlessInvalid, ValidationError } from '../../core/errors.js';
import type { Site } from '../http/site.js';
import type { ChatNames } from './chat-names.js';
import { chatPage, NAME_MAX_CHARS } from './pages/chat.js';
import { chatsPage, pausedPage } from './pages/chats.js';
import { keptFor } from './pages/transcript.js';
import { numberedPage, readPage } from './paging.js';
import { type Chat, pageFrom, readChat, usualAgent, withNames } from './read-chats.js';
import { missing, refuse } from './refuse.js';
import { addressOf } from './run-filter.js';
import { type Ctx, type Env, link } from './visit.js';

const OTHER_CAUSES = 'It may also have been erased, or its address mistyped.';
const VISIBLE = /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

export function chatRoutes(site: Site, chatName: ChatNames): Hono<Env> {
  const { engine } = site;
  const { chats, runs } = engine;
  const routes = new Hono<Env>();

  const read = async (c: Ctx) => readChat(site, addressOf(c.req.param('chat') ?? ''), c.req.query('after'));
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

  routes.get('/', async (c) => {
    const search = c.req.query('q')?.trim() ?? '';
    const page = await readPage(c.req.query('after'), (part) => runs.chats.page({ ...part, search, nameOf: chatName }));
    return c.html(chatsPage(c.var.visit, { ...page, items: await withNames(page.items, chatName) }, search));
  });

  routes.get('/paused', async (c) => {
    const page = numberedPage(await runs.chats.paused(), c.req.query('page'));
    return c.html(pausedPage(c.var.visit, { ...page, items: await withNames(page.items, chatName) }));
  });

  routes.get('/:chat', async (c) => {
    const chat = await find(c);
    if (!chat)
      return missing(c, `Nothing is stored of this chat. ${keptFor(runs.chats)} ${OTHER_CAUSES}`, '/console/chats');
    const from = c.req.query('from');
    if (from) {
      const after = await pageFrom(engine, chat.address, from);
      return c.redirect(`${link(c.req.path, { after })}#entry-${encodeURIComponent(from)}`, 303);
    }
    const name = await chatName({ channel: chat.runs[0]?.channel, address: chat.address });
    return c.html(chatPage(c.var.visit, chat, name));
  });

  onForm('pause', ({ address }) => chats.pause(address));
  onForm('resume', ({ address }) => chats.resume(address));
  onForm('cancel', async (chat, c) => {
    // One that has been retried or dismissed since the page was shown is left as it is.
    const run = chat.runs.find(({ id, status }) => id === c.var.form.run && status === 'failed');
    if (run) await runs.cancel(run.id).catch(unlessInvalid);
  });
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
