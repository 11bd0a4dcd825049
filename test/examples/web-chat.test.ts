import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createSite, visitorOf } from '../../examples/web-chat/site.js';
import { describeInBrowser } from '../host/support/browser.js';
import { until } from '../host/support/rig.js';
import { tempFolder } from '../host/support/stores.js';
import { liveText } from '../host/support/stream.js';
import { playOut } from '../host/support/time.js';
import { badGateway, echo, openChat, secret, startShop, visit } from './web-chat-support.js';

const LOST = 'The connection is lost. Reconnecting…';
const WAITING = 'Not sent yet. We keep trying.';
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const numbered = (from: number, count: number) => Array.from({ length: count }, (_, at) => `Note ${from + at}`);
const textFile = (name: string, bytes: number) => ({ name, mimeType: 'text/plain', buffer: Buffer.alloc(bytes, 'a') });

it('type-checks the page', () => {
  expect(spawnSync('npx', ['tsc', '-p', 'examples/web-chat'], { encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  });
});

describe('the site', () => {
  function startSite() {
    const site = createSite(
      { fetch: async () => new Response() },
      { secret, addressOf: (c) => c.req.header('x-from') },
    );
    return async (address: string, cookie = '') => site.request('/', { headers: { 'x-from': address, cookie } });
  }
  const cookieOf = (response: Response) => response.headers.get('set-cookie')!.split(';')[0]!;
  const visitorWith = (cookie: string) => visitorOf(new Request('http://shop', { headers: { cookie } }), secret);

  it('knows a visitor only by a cookie that it has signed, also after a restart', async () => {
    const cookie = cookieOf(await startSite()('192.0.2.1'));
    const { id } = (await visitorWith(cookie))!;

    expect(cookieOf(await startSite()('192.0.2.1', cookie))).toBe(cookie);
    expect(await visitorWith(`visitor=${id}`)).toBeUndefined();
    expect(await visitorWith(cookie.replace(id, 'another'))).toBeUndefined();
  });

  it.each([
    ['IPv4', () => '192.0.2.1', '192.0.2.2'],
    ['IPv4 on an IPv6 socket', () => '::ffff:192.0.2.1', '::ffff:192.0.2.2'],
    ['IPv6', (n: number) => `2001:db8:1:2:${n}:0:1:1`, '2001:db8:1:3::1'],
    ['shortened IPv6', (n: number) => `2001:db8::${n}:1:1:1`, '2001:db8:1::1'],
  ])('gives one %s network ten new visitors, and still lets those in', async (_, addressOf, other) => {
    const open = startSite();
    const cookie = cookieOf(await open(addressOf(1)));
    for (let n = 2; n <= 10; n++) expect((await open(addressOf(n))).status).toBe(200);

    const refused = await open(addressOf(11));
    expect(refused.status).toBe(429);
    expect(refused.headers.has('set-cookie')).toBe(false);
    expect((await open(addressOf(1), cookie)).status).toBe(200);
    expect((await open(other)).status).toBe(200);
  });
});

describeInBrowser('the page', () => {
  describe('its outbox', () => {
    it("keeps messages sent with no network across a reload, shows staff's answer meanwhile, and delivers them in order", async () => {
      const shop = await startShop();
      const { page, say, shown, marks, alerts, soon, log } = await openChat(shop.url);
      await say('Hello');
      await soon(shown).toEqual(['Hello', 'Re: Hello']);

      await page.context().setOffline(true);
      await page.locator('[type=file]').setInputFiles(textFile('list.txt', 4.5 * 2 ** 20));
      await page.getByLabel('Remove list.txt').waitFor();
      await say('one', 'two');
      await soon(marks).toEqual([WAITING, WAITING]);
      await soon(alerts).toEqual([LOST]);

      shop.proxy = (request, pass) => (request.method === 'POST' ? badGateway() : pass());
      await page.context().setOffline(false);
      await page.reload();
      await shop.staffSay('Grace here.');
      await soon(shown).toEqual(['Hello', 'Re: Hello', 'Grace here.', 'one', 'two']);
      await soon(marks).toEqual([WAITING, WAITING]);
      expect(await log.locator('.staff').innerText()).toMatch(/^Staff\s+Grace here.$/);

      shop.proxy = undefined;
      await soon(shown).toContain('Re: two');
      expect(await shop.received()).toEqual(['Hello', 'one', 'two']);
      expect(await marks()).toEqual([]);
      expect(await log.locator('.file').allTextContents()).toEqual(['list.txt']);
    });

    it('delivers once and in order from two tabs, though the first answers are lost', async () => {
      const shop = await startShop();
      const first = await openChat(shop.url);
      const second = await visit(await first.page.context().newPage(), shop.url);
      await first.page.context().setOffline(true);
      await first.say('one');
      await expect.poll(second.shown).toEqual(['one']);
      await second.say('two');
      await first.say('three');

      let lost = 0;
      shop.proxy = async (request, pass) => {
        const response = await pass();
        if (request.method !== 'POST' || ++lost > 3) return response;
        await response.body!.cancel();
        return badGateway();
      };
      await first.page.context().setOffline(false);

      for (const tab of [first, second]) {
        await tab
          .soon(async () => (await tab.shown()).sort())
          .toEqual(['Re: one', 'Re: three', 'Re: two', 'one', 'three', 'two']);
      }
      expect(await shop.received()).toEqual(['one', 'two', 'three']);
    });

    it('does not call a click refused that another tab has delivered', async () => {
      const shop = await startShop(async ({ context }) => {
        const answer = await context.ask({ body: 'Which?', options: [{ id: 'L', label: 'Large' }] });
        await context.reply(`Size ${answer.option}`);
      });
      const first = await openChat(shop.url);
      await first.say('Hello');
      await first.button('Large').waitFor();
      let release: (() => void) | undefined;
      shop.proxy = async (request, pass) => {
        if (request.method === 'POST' && !release) await new Promise<void>((resolve) => (release = resolve));
        return pass();
      };
      await first.button('Large').click();
      await until(() => release);
      const second = await visit(await first.page.context().newPage(), shop.url);
      await expect.poll(second.shown).toContain('Size L');

      release!();
      await first.say('Thanks');
      await expect.poll(shop.received).toEqual(['Hello', 'Thanks']);
      expect(await first.alerts()).toEqual([]);
    });

    it('says why a message is refused, sends the next, and lets it be taken back or removed', async () => {
      const shop = await startShop(echo, { web: { maxMessageChars: 10 } });
      const { page, say, shown, alerts, soon, button, box } = await openChat(shop.url);
      await say('Much too long', 'Also too long', 'Short');
      await soon(shown).toEqual(['Short', 'Re: Short', 'Much too long', 'Also too long']);
      expect(await alerts()).toEqual(Array(2).fill(expect.stringMatching(/^Not sent\. .*10 characters/)));

      await box.fill('Typed since');
      await button('Edit').first().click();
      await expect.poll(() => box.inputValue()).toBe('Much too long\nTyped since');
      await button('Remove').click();
      await expect.poll(shown).toEqual(['Short', 'Re: Short']);

      shop.proxy = (request, pass) => (request.method === 'POST' ? badGateway(413) : pass());
      await say('Big');
      await expect.poll(alerts).toEqual(['Not sent. It was not accepted.']);

      await page.evaluate('IDBObjectStore.prototype.add = function () { this.transaction.abort(); }; 0');
      await say('No room');
      await expect.poll(alerts).toContain('Your message was not sent, since this browser has no room to keep it.');
      expect(await box.inputValue()).toBe('No room');
    });

    it('waits out a 429', async () => {
      const shop = await startShop();
      const { say, shown, marks, soon, skip } = await openChat(shop.url);
      const tooFast = () => new Response('Too many.', { status: 429, headers: { 'retry-after': '600' } });
      shop.proxy = (request, pass) => (request.method === 'POST' ? tooFast() : pass());
      await say('one');
      await expect.poll(marks).toEqual([expect.stringContaining('goes out shortly')]);

      shop.proxy = undefined;
      await say('two');
      await skip(500_000);
      const polls = shop.requests.length;
      await soon(() => shop.requests.length).toBeGreaterThan(polls + 2);
      expect(await shop.received()).toEqual([]);
      await skip(100_000);
      await soon(shown).toContain('Re: two');
      expect(await shop.received()).toEqual(['one', 'two']);
    });
  });

  it('sends quick messages as typed while an answer streams, with their line breaks, and stops the answer', async () => {
    const live = liveText();
    const shop = await startShop(({ context }) => context.reply(live));
    const { page, say, shown, box, button, status, log, alerts } = await openChat(shop.url);
    await say('Hello');
    live.write('Half an');
    await expect.poll(shown).toEqual(['Hello', 'Half an']);

    // The open stream lacks this, so it shows only if sending also loads the chat.
    await shop.bot.engine.chats.say((await shop.runs())[0]!.address, 'Grace here.', { key: 'k' });
    await page.keyboard.type('one\ntwo\n  \n');
    await page.keyboard.insertText('a\n\n  b');
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.type('c\n');
    const typed = ['Hello', 'one', 'two', '  a\n\n  b\nc'];
    await expect.poll(shop.received).toEqual(typed);
    await expect.poll(async () => (await shown()).sort()).toEqual([...typed, 'Half an', 'Grace here.'].sort());
    expect(await log.locator('.person .bubble').last().innerText()).toBe(typed[3]);

    await box.fill('にほん');
    await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await box.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
    expect(await box.inputValue()).toBe('にほん');

    shop.proxy = (request, pass) => (request.method === 'DELETE' ? badGateway() : pass());
    await button('Stop').click();
    await expect.poll(alerts).toEqual(['The answer could not be stopped.']);
    shop.proxy = undefined;
    await button('Stop').press('Enter');
    await expect
      .poll(async () => (await shop.runs()).flatMap((run) => run.skipped ?? []))
      .toEqual(Array(4).fill('cancelled'));
    await expect.poll(status).toBe('');
    expect(await page.locator(':focus').getAttribute('role')).toBe('log');
  });

  it('follows the newest message unless the reader has scrolled up, and loads earlier ones in place and with no gap', async () => {
    const shop = await startShop();
    const { page, say, shown, soon, button, isInSight, scrollToTop, log, spoken, box, alerts } = await openChat(
      shop.url,
    );
    await say('Hello');
    await soon(shown).toEqual(['Hello', 'Re: Hello']);
    await shop.staffSay(...numbered(1, 110));
    await page.reload();
    await expect.poll(shown).toEqual(numbered(11, 100));
    await shop.staffSay('Note 111');
    await soon(shown).toEqual(numbered(11, 101));
    await expect.poll(() => isInSight('Note 111')).toBe(true);
    await box.fill('A\nlong\ndraft\nthat\ntakes\nroom');
    await expect.poll(() => isInSight('Note 111')).toBe(true);
    // The view grows, which moves it up though the reader has not scrolled.
    await box.fill('');
    await page.screenshot();
    const tall = 'A line\n'.repeat(9);
    await shop.staffSay(tall, 'Note 112');
    await soon(shown).toContain('Note 112');
    await expect.poll(() => isInSight('Note 112')).toBe(true);
    const all = ['Hello', 'Re: Hello', ...numbered(1, 111), tall, 'Note 112'];
    const heard = await spoken();
    expect(heard).toMatch(/Staff: Note 112$/);

    await scrollToTop();
    const topOf = async () => (await log.getByText('Note 11', { exact: true }).boundingBox())!.y;
    const top = await topOf();
    await button('Show earlier messages').click();
    await expect.poll(shown).toEqual(all);
    expect(await topOf()).toBeCloseTo(top, -0.5);
    expect(await spoken()).toBe(heard);

    await page.context().setOffline(true);
    await soon(alerts).toEqual([LOST]);
    expect(await isInSight(LOST)).toBe(true);
    await shop.staffSay(...numbered(113, 104));
    await page.context().setOffline(false);
    await soon(shown).toEqual([...all, ...numbered(113, 104)]);
    expect(await topOf()).toBeCloseTo(top, -0.5);
    expect(await button('Show earlier messages').count()).toBe(0);

    await button('Go to the newest').click();
    await expect.poll(() => isInSight('Note 216')).toBe(true);
  });

  it('styles Markdown, keeps HTML and plain text as they are, and fetches no image', async () => {
    const html = '<img src=x onerror="document.title=1"><b>Tea</b>';
    const body = [
      `**Bold** ${html}\nnext line`,
      '[Guide](https://example.com/guide) [Script](javascript:alert(1)) [Local](/out) ![Photo](https://example.com/a.png)',
      `| ${'Column | '.repeat(12)}\n|${' --- |'.repeat(12)}`,
      `\`\`\`\n${'code '.repeat(60)}\n\`\`\``,
      'x'.repeat(200),
    ].join('\n\n');
    const shop = await startShop(({ context }) => context.reply({ body, format: 'markdown' }));
    const { page, say, log, shown, soon } = await openChat(shop.url);
    await say('**שלום** <i>');
    await soon(() => log.locator('strong').allTextContents()).toEqual(['Bold']);

    expect((await shown())[0]).toBe('**שלום** <i>');
    expect(await log.locator('.person .bubble:dir(rtl)').count()).toBe(1);
    expect(await log.locator('.bot p').first().innerText()).toBe(`Bold ${html}\nnext line`);
    await soon(() => page.locator('[aria-live=polite] strong').count()).toBe(1);
    expect(
      await page.locator('a').evaluateAll((links) => links.map(({ href, target }) => `${href} ${target}`)),
    ).toEqual(['https://example.com/guide _blank', 'https://example.com/a.png _blank']);
    expect(await page.locator('img, b, i').count()).toBe(0);
    expect(await log.locator('table, pre').count()).toBe(2);
    expect(await log.evaluate((view) => view.scrollWidth)).toBe(360);
    const policy = (await page.reload())!.headers()['content-security-policy'];
    expect(policy).toMatch(/default-src 'none'; script-src 'self';.* img-src data:;/);
  });

  it('shows picked files, refuses too large a one, and hands the agent their bytes', async () => {
    const shop = await startShop(async ({ input, context }) => {
      const sizes = input.message.attachments.map(async ({ ref }) => (await context.readFile(ref)).length);
      await context.reply(`Got ${(await Promise.all(sizes)).join()}`);
    });
    const { page, button, alerts, shown, soon, log } = await openChat(shop.url);
    async function pick(...files) {
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button('Attach files').click()]);
      await chooser.setFiles(files);
    }
    await pick(textFile('huge.txt', 5 * 2 ** 20 + 1));
    await expect.poll(alerts).toEqual([expect.stringContaining('too large')]);
    await pick({ name: 'cup.png', mimeType: 'image/png', buffer: PNG }, textFile('a.txt', 3), textFile('b.txt', 4));
    await expect.poll(() => page.getByAltText('cup.png').evaluate((image: any) => image.naturalWidth)).toBe(1);
    await button('Remove a.txt').click();
    await button('Send').click();

    await soon(shown).toEqual([`Got ${PNG.length},4`]);
    expect(await log.locator('.file').allTextContents()).toEqual(['cup.png', 'b.txt']);
    expect(await alerts()).toEqual([]);
  });

  it('sends one click for a double click, and one for two while there is no network', async () => {
    const buttons = [{ id: 'size', value: 'L', label: 'Large' }];
    const shop = await startShop(({ input, context }) =>
      context.reply(input.interaction ? `Size ${input.interaction.value}` : { body: 'Which?', buttons }),
    );
    const { page, say, shown, soon, button } = await openChat(shop.url);
    await say('Hello');
    await button('Large').click();
    await soon(shown).toEqual(['Hello', 'Which?', 'Large', 'Size L']);
    await button('Large').dispatchEvent('click', { detail: 2 });
    await say('Next');
    await expect.poll(shop.received).toEqual(['Hello', 'L', 'Next']);

    await soon(() => button('Large').count()).toBe(2);
    await page.context().setOffline(true);
    await button('Large').last().click();
    await expect.poll(() => button('Large').last().isDisabled()).toBe(true);
  });

  it('says that a run is slow, is retried, has failed or waits for an approval, and tries it again', async () => {
    let [isBroken, proceed] = [true, () => {}];
    const slow = new Promise<void>((resolve) => (proceed = resolve));
    const shop = await startShop(
      async ({ context }) => {
        await slow;
        if (isBroken) throw new Error('The warehouse is away.');
        await context.channels.findOneOrFail('chat').approve({ body: 'Refund?' });
        await context.reply('Refunded.');
      },
      {
        http: { port: 0, ownerToken: 'an owner token that is long enough' },
        // With no apology, the stream ends in an error, which is no lost connection.
        edit: (bot) => bot.execution.remove('replyOnFailure'),
      },
    );
    const { page, say, status, soon, button, shown, alerts } = await openChat(shop.url);
    await page.locator('[type=file]').setInputFiles(textFile('receipt.txt', 9));
    await button('Remove receipt.txt').waitFor();
    await say('A refund, please');
    await expect.poll(status).toBe('Working on it…');
    proceed();
    await expect.poll(status).toBe('That did not work at first. Trying again…');
    // In small steps, since a long one would time out a request that is under way.
    await playOut({ engine: shop.bot.engine, clock: shop.clock });
    await expect.poll(status).toBe('Your message could not be answered.');
    expect(await alerts()).toEqual([]);

    isBroken = false;
    await button('Try again').click();
    await soon(status).toBe('Waiting for our staff to approve this.');
    const [approval] = await shop.bot.engine.approvals.list();
    await shop.bot.engine.approvals.approve(approval!.id);
    await soon(shown).toContain('Refunded.');
    await soon(status).toBe('');
    expect(await shop.runs()).toHaveLength(1);
  });

  it('recovers from a stream that goes silent, and reads an answer out only once it is whole', async () => {
    const live = liveText();
    const shop = await startShop(({ context }) => context.reply(live));
    const { say, shown, alerts, skip, soon, spoken, log } = await openChat(shop.url);
    let isSilent = false;
    shop.proxy = async (request, pass) => {
      const response = await pass();
      if (!request.url.endsWith('/stream') || !response.body) return response;
      const lossy = new TransformStream({
        transform: (chunk, out) => (isSilent ? undefined : out.enqueue(chunk)),
        flush: () => (isSilent ? new Promise(() => {}) : undefined),
      });
      return new Response(response.body.pipeThrough(lossy), response);
    };
    await say('Hello');
    let text = '';
    // A stream that keeps talking may last longer than a silence may.
    for (const word of ['Half', ' of', ' an']) {
      live.write(word);
      text += word;
      await expect.poll(() => shop.clock.advance(200).then(shown)).toEqual(['Hello', text]);
      await skip(30_000);
      expect(await alerts()).toEqual([]);
    }
    expect(await spoken()).toBe('');
    expect(await log.getAttribute('aria-live')).toBe('off');

    isSilent = true;
    live.end(' answer.');
    await shop.bot.engine.idle();
    await skip(40_000);
    await expect.poll(alerts).toEqual([LOST]);
    await soon(shown).toEqual(['Hello', 'Half of an answer.']);
    expect(await alerts()).toEqual([]);
    expect(await spoken()).toBe('Assistant: Half of an answer.');
  });

  it('polls in silence when it gets no stream, waits out a 429 for reading, and says when the cookie is gone', async () => {
    const live = liveText();
    const shop = await startShop(({ context }) => context.reply(live));
    const { page, say, shown, alerts, soon, skip, spoken } = await openChat(shop.url);
    const tooMany = () => new Response('Too many.', { status: 429, headers: { 'retry-after': '600' } });
    shop.proxy = (request, pass) => (request.url.endsWith('/stream') ? tooMany() : pass());
    await say('Hello');
    live.write('Half');
    await soon(shown).toEqual(['Hello', 'Half']);
    await page.reload();
    await expect.poll(shown).toEqual(['Hello', 'Half']);
    live.end(' and whole');
    await soon(spoken).toBe('Assistant: Half and whole');
    expect(await alerts()).toEqual([]);

    shop.proxy = tooMany;
    await soon(alerts).toEqual([LOST]);
    shop.proxy = undefined;
    const asked = shop.requests.length;
    await skip(500_000);
    await page.context().clearCookies();
    expect(shop.requests).toHaveLength(asked);
    await skip(100_000);
    await expect.poll(alerts).toEqual(['Your visit has ended. Reload the page.']);
  });

  it.each([502, 200])("recovers from a proxy's own page with the status %i, and never prints it", async (code) => {
    const shop = await startShop();
    const { page, say, shown, alerts, marks, soon } = await openChat(shop.url);
    await soon(() => shop.requests).toContain('GET 304');
    shop.proxy = () => badGateway(code);
    await say('Hello');
    await soon(alerts).toEqual([LOST]);
    await soon(marks).toEqual([WAITING]);
    expect(await page.content()).not.toMatch(/Gateway|nginx/);

    shop.proxy = undefined;
    await soon(shown).toEqual(['Hello', 'Re: Hello']);
    expect(await alerts()).toEqual([]);
  });

  it('runs from its command, with buttons, a question, progress and a hand-over, and outlives a SIGKILL', async () => {
    const cwd = tempFolder();
    async function launch(port: string) {
      const args = ['--import', resolve('node_modules/tsx/dist/loader.mjs'), resolve('examples/web-chat/main.ts')];
      const env = { ...process.env, PORT: port, TSX_TSCONFIG_PATH: resolve('tsconfig.json') };
      const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
      const exited = once(child, 'exit');
      const kill = () => (child.kill('SIGKILL'), exited.then(() => {}));
      onTestFinished(kill);
      return { kill, url: /http:\S+/.exec(String(await once(child.stdout, 'data')))![0] };
    }
    const first = await launch('0');
    const { page, say, shown, button, status, alerts, soon, log } = await openChat(first.url);
    await say('Hello');
    expect(await page.getByRole('link', { name: 'Visit the shop' }).getAttribute('href')).toBe(
      'https://example.com/shop',
    );
    await button('My order').click();
    await expect.poll(status).toBe('Waiting for your answer.');
    await button('No. 1042').click();
    await expect.poll(status).toContain('Asking the carrier');
    await expect.poll(shown).toContain('Your parcel is on its way, and arrives tomorrow.');
    expect(await button('No. 1042').count()).toBe(0);

    await button('Green teas').click();
    await until(async () => (await shown()).at(-1)!.startsWith('Our'));
    await first.kill();
    await expect.poll(alerts).toEqual([LOST]);
    await launch(new URL(first.url).port);
    await soon(alerts).toEqual([]);
    await expect.poll(() => log.getByRole('link', { name: 'our guide' }).count()).toBe(1);
    expect(await log.getByRole('heading', { name: 'Our green teas' }).count()).toBe(1);

    await button('Talk to a person').click();
    await expect.poll(status).toBe('Our staff will answer you here.');
  });
});
