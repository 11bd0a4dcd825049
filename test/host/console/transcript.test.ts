import { expect, it } from 'vitest';
import { describeInBrowser, openTab, signedInTab } from '../support/browser.js';
import { HOSTILE, signIn, submit } from '../support/console.js';
import { DAY, until } from '../support/rig.js';
import { passTime } from '../support/time.js';
import { agent, startDesk } from './desk.js';

const FORBIDDEN = Object.assign(new Error('Forbidden'), { status: 403 });
type Tab = Awaited<ReturnType<typeof openTab>>;
const bubbles = ({ page }: Tab) => page.locator('.bubble').allInnerTexts();

describeInBrowser("a chat's transcript", () => {
  it("styles the bot's Markdown, and runs and fetches nothing in it", async () => {
    const { url, write } = await startDesk();
    const source = [
      '# Order',
      '**Paid** _today_ ~~late~~ `10\u202e42` [Track](https://shop.example/t?a="b") [Run](javascript:alert(1))',
      `![Photo](https://shop.example/p.png) ${HOSTILE}`,
      '3. one\n4. two',
      '> quoted',
      '```\n<b>\u202e</b>\n```',
      `| Item | Price |\n|---|--:|\n| ${'lid'.repeat(40)} | 4 |`,
    ].join('\n\n');
    await write(source);
    const tab = await signedInTab(url);
    const all = (selector: string) => tab.page.locator(`.bot .bubble ${selector}`).allInnerTexts();

    expect(await all(':is(strong, em, s)')).toEqual(['Order', 'Paid', 'today', 'late']);
    expect(await all('code')).toEqual(['10\\u{202e}42', '<b>\\u{202e}</b>']);
    expect(await all('ol[start="3"] li')).toEqual(['one', 'two']);
    expect(await all('blockquote')).toEqual(['quoted']);
    expect(await all('td.right')).toEqual(['Price', '4']);
    expect(await all('a[href^="https://shop.example/"]')).toEqual(['Track', 'Photo']);
    expect(await all('a')).toHaveLength(2);
    expect((await bubbles(tab)).at(-1)).toContain('<img src=x>');
    expect((await bubbles(tab)).at(-2)).toContain('**Paid**');
    await tab.expectSound();
  });

  it('pages back, and forward again without a gap, though messages have come meanwhile', async () => {
    const { url, write } = await startDesk();
    for (let n = 1; n <= 55; n++) await write(`m${n}`);
    const tab = await signedInTab(url);
    await tab.follow('Older');
    await tab.follow('Older');
    expect((await bubbles(tab)).at(-1)).toBe('Re: m5');
    await write('m56');

    for (const first of ['m6', 'm31', 'm56']) {
      await tab.follow('Newer');
      const entry = (await tab.page.getByText(first, { exact: true }).boundingBox())!;
      const frame = (await tab.page.getByLabel('Transcript').boundingBox())!;
      expect(entry.y).toBeGreaterThan(frame.y);
      expect(entry.y).toBeLessThan(frame.y + frame.height);
    }
    expect(await tab.page.getByRole('link', { name: 'Newer' }).count()).toBe(0);
  });

  it('stays where the reader is as messages come, and follows them from its end', async () => {
    const { url, write } = await startDesk();
    for (let n = 1; n <= 30; n++) await write(`m${n}`);
    const tab = await openTab(url);
    const { page } = tab;
    await page.clock.install();
    await tab.signIn();
    const oldest = page.getByText('m6', { exact: true });
    await oldest.scrollIntoViewIfNeeded();
    const place = await oldest.boundingBox();
    await write('news');
    await page.clock.fastForward(3000);
    const button = page.getByRole('button', { name: 'New messages' });
    await button.waitFor();
    expect(await oldest.boundingBox()).toEqual(place);

    await button.click();
    await write('more');
    await page.clock.fastForward(3000);
    await page.getByText('Re: more').waitFor();
    expect(await page.getByLabel('Transcript').evaluate((frame) => frame.scrollTop)).toBe(0);
    expect(await button.isVisible()).toBe(false);
  });

  it('says when the pause ends', async () => {
    const { app, url, address, clock } = await startDesk();
    await app.engine.chats.pause(address, { forMs: DAY / 4 });
    const { page, text } = await signedInTab(url);

    expect(await text('.state')).toMatch(/Until \d+ \w+, \d\d:\d\d/);
    expect(await page.locator('.state time').getAttribute('datetime')).toBe(
      new Date(clock.now() + DAY / 4).toISOString(),
    );
  });

  it('marks what was not delivered or downloaded, and links to no run where there is none', async () => {
    const { app, adapter, url, send, sendTooLarge } = await startDesk();
    await app.engine.markUndelivered('test', adapter.idOf(adapter.posts[0]));
    const attachments = [{ type: 'image' as const, name: 'lid.png', mimeType: 'image/png' }];
    await send({ text: 'Look', threadId: 'test:direct-Ada', author: { userId: 'Ada' }, attachments });
    await app.engine.idle();
    await sendTooLarge('A crack');
    const { page, text } = await signedInTab(url);

    expect(await text('.transcript')).toMatch(
      /Re: hello\s+Not delivered.*Could not be downloaded: lid.png.*Ada.*A crack/s,
    );
    expect(await page.getByText('Not delivered').count()).toBe(1);
    expect(await page.locator('.person').last().locator('a').count()).toBe(0);
  });

  it('says why a quiet chat is empty, and lets staff answer where the agent remembers it', async () => {
    const { app, clock, send, texts } = await startDesk({
      agents: [{ ...agent, conversation: true }],
      conversations: { authorize: () => true },
    });
    await send({ threadId: 'test:direct:7', author: { userId: '7' } });
    await send({ event: 'mention', threadId: 'test:group' });
    await app.engine.idle();
    await passTime(clock, 21 * DAY);
    await until(async () => (await app.engine.runs.list()).length === 0);
    const { page, press, text } = await signedInTab(`${app.url}/console/chats/test:direct:8`);
    expect(await text()).toMatch(/Nothing is stored of this chat. Messages are kept for 14 days/);

    for (const chat of ['test:direct:7', 'test:group']) {
      await page.goto(`${app.url}/console/chats/${chat}`);
      expect(await text('.transcript')).toBe('No messages are stored. Messages are kept for 14 days.');
      await page.getByLabel('Answer as staff').fill(`Back in stock, ${chat}`);
      await press('Send');
      await app.engine.idle();
      expect(texts().at(-1)).toBe(`Back in stock, ${chat}`);
    }
  });
});

describeInBrowser('a failed answer of staff', () => {
  async function startFailing(...answers: string[]) {
    const desk = await startDesk();
    desk.adapter.fail(answers.length, FORBIDDEN);
    for (const text of answers) await desk.say({ text });
    await desk.app.engine.idle();
    return desk;
  }

  it("can be dismissed on the chat's page and on its run's", async () => {
    const { app, url } = await startFailing('Wrong', 'Also wrong');
    const { page, loading, follow, press, text } = await signedInTab(url);
    await loading(() => page.getByRole('button', { name: 'Dismiss' }).last().click());
    expect(await text('.transcript')).toMatch(/Wrong\s+Failed.*Also wrong\s+Not sent$/s);

    await follow(/^Staff/);
    await press('Dismiss');
    expect(await text('h1 .badge')).toBe('Cancelled');
    expect(await app.engine.stats()).toMatchObject({ failed: 0 });
  });

  it('is left out of Retry all once a correction has arrived, and sent by its own Retry', async () => {
    const { app, say, posted } = await startFailing('It costs 5');
    await say({ text: 'It costs 50' });
    const { follow, press, text } = await signedInTab(`${app.url}/console/runs?status=failed`);
    await press('Retry all that match');
    expect(await text('[role=status]')).toMatch(/^Left out 1 answer of staff/);
    expect(await posted()).toEqual(['It costs 50']);

    await follow(/It costs 5/);
    await press('Retry');
    expect(await posted()).toEqual(['It costs 50', 'It costs 5']);
  });

  it.each([
    ['is retried in order with others that failed', undefined, ['One', 'Two']],
    ["is left out of Retry all after the bot's later answer", 'Well?', ['Re: Well?']],
  ])('%s', async (_, message, expected) => {
    const { app, write, posted } = await startFailing('One', 'Two');
    if (message) await write(message);
    await submit(`${app.url}/console/runs/retry`, {}, await signIn(app.url));

    expect(await posted()).toEqual(expected);
  });

  it('is not cancelled by a late Dismiss once it has been retried', async () => {
    const { app, url, owner } = await startFailing('Right after all');
    const [{ id }] = await app.engine.runs.list({ status: 'failed' });
    await app.engine.stop();
    await app.engine.runs.retry(id);
    await submit(`${url}/cancel`, { run: id }, owner);

    expect(await app.engine.runs.get(id)).toMatchObject({ status: 'queued' });
  });
});

describeInBrowser('a phone', () => {
  it.each([
    [16, 360, 740, 0.6],
    [24, 360, 640, 0.45],
    [32, 360, 740, 0.5],
    [16, 740, 360, 0.25],
  ])(
    'with text of %i px at %i by %i gives the transcript its room, and shows Send',
    async (size, width, height, share) => {
      const { url, write } = await startDesk();
      for (const text of [
        'My kettle is late',
        '# Order\n\n- **Kettle**, `1042`\n- [Track it](https://shop.example)',
        'help with a refund',
      ])
        await write(text);
      const { page, setTextSize } = await signedInTab(url, { viewport: { width, height } });
      await setTextSize(size);
      await page.reload();
      const send = (await page.getByRole('button', { name: 'Send' }).boundingBox())!;

      expect(await page.evaluate('getComputedStyle(document.querySelector(".bubble")).fontSize')).toBe(
        `${size * 0.9375}px`,
      );
      expect(send.y + send.height).toBeLessThanOrEqual(height);
      expect((await page.getByLabel('Transcript').boundingBox())!.height).toBeGreaterThanOrEqual(height * share);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
    },
  );

  it('with large text breaks no tab or button inside a word', async () => {
    const { app, write } = await startDesk();
    await write('help with a refund');
    const [{ id }] = await app.engine.runs.list();
    const { page, setTextSize, expectSound } = await signedInTab(`${app.url}/console`, {
      viewport: { width: 360, height: 1500 },
    });
    await setTextSize(32);
    const brokenWords = `[...document.querySelectorAll('nav a, button, .button')].flatMap(({ firstChild }) =>
      [...firstChild.data.matchAll(/\\S+/g)].filter(({ 0: word, index }) => {
        const range = new Range();
        range.setStart(firstChild, index);
        range.setEnd(firstChild, index + word.length);
        return range.getClientRects().length > 1;
      }).map(String))`;

    for (const path of ['console', 'console/chats', 'console/runs', `console/runs/${id}`, 'approvals']) {
      await page.goto(`${app.url}/${path}`);
      expect(await page.evaluate(brokenWords)).toEqual([]);
      await expectSound();
    }
  });
});
