import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { chat } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { createTestClock } from 'chatlane/testing';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { createSite, visitorOf } from '../../examples/web-chat/site.js';
import { openTab } from '../host/support/browser.js';
import { until } from '../host/support/rig.js';
import { startWeb } from '../web/support.js';

export const secret = 'a secret for tests';
export const echo = ({ input, context }) => context.reply(`Re: ${input.message.text}`);

type Proxy = (request: Request, pass: () => Promise<Response>) => Response | Promise<Response>;

/** The example's site in front of a bot, with a proxy between them that a test can break. */
export async function startShop(run: any = echo, { web, ...options }: any = {}) {
  const agent = { ...(typeof run === 'function' ? { run } : run), channels: [chat.on({ interactions: ['action'] })] };
  const getUser = (request: Request) => visitorOf(request, secret);
  const started = await startWeb({
    agent,
    clock: createTestClock(),
    store: createMemoryStore(),
    web: { getUser, ...web },
    ...options,
  });
  const shop = {
    ...started,
    url: '',
    proxy: undefined as Proxy | undefined,
    /** Each request's method and status. */
    requests: [] as string[],
    runs: () => started.bot.engine.runs.list(),
    /** What the visitors wrote, in the order of its runs. */
    async received() {
      const runs = await started.bot.engine.runs.list({ limit: 1 });
      const entries = runs[0] ? await started.bot.engine.chats.transcript(runs[0].address) : [];
      return entries.filter(({ from }) => from === 'person').map(({ text }) => text);
    },
    async staffSay(...texts: any[]) {
      const [first] = await shop.runs();
      for (const text of texts) await started.bot.engine.chats.say(first!.address, text, { key: JSON.stringify(text) });
      await started.bot.engine.idle();
    },
  };
  async function forward(request: Request) {
    const pass = async () => started.bot.fetch(request);
    const response = await (shop.proxy ? shop.proxy(request, pass) : pass());
    shop.requests.push(`${request.method} ${response.status}`);
    return response;
  }
  const { fetch } = createSite({ fetch: forward }, { secret });
  const server = serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false }) as Server;
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  shop.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return shop;
}

export const badGateway = (status = 502) =>
  new Response('<html><h1>Bad Gateway</h1>nginx</html>', { status, headers: { 'content-type': 'text/html' } });

/** A phone with the chat open. Its clock runs, and a test can move it on. */
export async function openChat(url: string, options?: BrowserContextOptions) {
  const { page } = await openTab('about:blank', options);
  await page.context().clock.install();
  return visit(page, url);
}

export async function visit(page: Page, url: string) {
  await page.goto(url);
  const [box, log] = [page.getByRole('textbox', { name: 'Message' }), page.getByRole('log')];
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const skip = (ms: number) => page.clock.fastForward(ms);
  const shown = () => log.locator('.bubble').allTextContents();
  return {
    page,
    box,
    log,
    button,
    skip,
    shown,
    marks: () => log.locator('.mark').allTextContents(),
    status: () => page.getByRole('status').textContent(),
    alerts: () => page.getByRole('alert').allTextContents(),
    spoken: () => page.locator('[aria-live=polite]').textContent(),
    async say(...texts: string[]) {
      for (const text of texts) {
        await box.fill(text);
        await box.press('Enter');
      }
    },
    /** Like `expect.poll`, while the page's clock moves from one poll to the next. */
    soon: <T>(read: () => T | Promise<T>) => expect.poll(() => skip(2000).then(read), { interval: 40 }),
    /** Whether its middle is on the screen, with nothing over it. */
    isInSight: (text: string) =>
      page
        .locator('.log, footer')
        .getByText(text, { exact: true })
        .evaluate((element) => {
          const { x, y, width, height } = element.getBoundingClientRect();
          return element.contains(element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
        }),
    async scrollToTop() {
      await log.hover();
      await until(async () => {
        await page.mouse.wheel(0, -100_000);
        return (await log.evaluate((view) => view.scrollTop)) === 0;
      });
      await button('Go to the newest').waitFor();
    },
  };
}
