import { createMemoryStore, Engine } from 'chatlane/engine';
import { expect, it } from 'vitest';
import { encodeAddress } from '../../../src/core/address.js';
import { describeInBrowser, openTab, signedInTab, startTlsProxy } from '../support/browser.js';
import { HOSTILE, read, SCRIPTS, submit } from '../support/console.js';
import { failStatements } from '../support/driver.js';
import { DAY, echo } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { passTime } from '../support/time.js';
import { agent, startDesk } from './desk.js';

type Tab = Awaited<ReturnType<typeof openTab>>;
const box = ({ page }: Tab) => page.getByLabel('Answer as staff');
const bubbles = ({ page }: Tab) => page.locator('.bubble').allInnerTexts();

describeInBrowser("a chat's page", () => {
  it.each(['directly', 'behind a TLS proxy'])('lets staff take over from the overview, %s', async (how) => {
    const { app, address, write, posted } = await startDesk();
    await write(`help ${HOSTILE}`);
    await write(SCRIPTS);
    const origin = how === 'directly' ? app.url : await startTlsProxy(app.url!, { keepsHost: false });
    const tab = await signedInTab(`${origin}/console`);
    const { page, follow, press, rows, text, expectSound } = tab;
    expect(await rows()).toEqual([expect.stringMatching(/^Waiting\s+Ada.*Привет.*Wants help <script>/s)]);
    await expectSound();

    await follow(/^Waiting Ada/);
    await box(tab).fill(`${SCRIPTS}\n${HOSTILE}`);
    await page.getByLabel('Your name').fill('Noor');
    await press('Send');
    expect((await posted()).at(-1)).toBe(`${SCRIPTS}\n${HOSTILE}`);
    await expect.poll(() => text('.staff'), { timeout: 15_000 }).toMatch(/^Noor \(staff\).*x$/s);
    expect(await bubbles(tab)).toEqual([
      'hello',
      'Re: hello',
      `help ${HOSTILE}`,
      `Re: help ${HOSTILE}`,
      SCRIPTS,
      `${SCRIPTS}\n${HOSTILE}`,
    ]);
    expect(await box(tab).inputValue()).toBe('');
    expect(await page.getByLabel('Your name').inputValue()).toBe('Noor');
    await expectSound();

    await press('Resume');
    expect(page.url()).toBe(`${origin}/console/chats/${address}`);
    expect(await app.engine.chats.paused()).toEqual([]);
    await follow(/Noor/);
    expect(await text('.timeline')).toMatch(/^Answer from Noor \(staff\)/);
    await follow('Open the chat');
    expect(await text('h1')).toBe('Ada');
  });

  it('opens at the newest message, shows a long one whole, and pages back', async () => {
    const { url, write } = await startDesk();
    for (let n = 1; n <= 25; n++) await write(n === 24 ? 'long '.repeat(700).trim() : `message ${n}`);
    const tab = await signedInTab(url);

    expect(await bubbles(tab)).toContain(`Re: ${'long '.repeat(700).trim()}`);
    const newest = (await tab.page.getByText('Re: message 25').boundingBox())!;
    const frame = (await tab.page.getByLabel('Transcript').boundingBox())!;
    expect(newest.y).toBeGreaterThan(frame.y);
    expect(newest.y).toBeLessThan(frame.y + frame.height);
    await tab.follow('Older');
    expect(await bubbles(tab)).toEqual(['hello', 'Re: hello']);
  });

  it('shows a new message while staff type, and says when it no longer can', async () => {
    const { url, write, clock } = await startDesk();
    const tab = await openTab(url);
    await tab.page.clock.install();
    await tab.signIn();
    await box(tab).fill('One mom');
    await write(`help ${HOSTILE}`);
    await tab.page.clock.fastForward(3000);

    await tab.page.getByText('Re: help').waitFor();
    expect(await tab.text('.state')).toMatch(/^Paused/);
    await tab.page.keyboard.type('ent');
    expect(await box(tab).inputValue()).toBe('One moment');
    await tab.expectSound();
    await passTime(clock, DAY / 2);
    await tab.page.clock.fastForward(3000);
    await tab.page.getByText('New messages cannot be loaded').waitFor();
  });

  it('keeps a draft through a pause, a refusal and the end of the sign-in', async () => {
    const { url, clock, posted } = await startDesk();
    const tab = await signedInTab(url);
    const draft = `${SCRIPTS}\n${HOSTILE}`;
    await box(tab).fill(draft);
    await tab.press('Pause');

    failStatements(/^INSERT INTO runs/, { times: 1 });
    await tab.press('Send');
    expect(await tab.text('[role=alert]')).toContain('the store did not answer');
    await passTime(clock, DAY / 2);
    await tab.press('Send');
    expect(await tab.text('[role=alert]')).toContain('sign-in had ended');
    await tab.signIn();
    expect(await posted()).toEqual([]);
    await tab.press('Send');
    expect(await posted()).toEqual([draft]);
  });

  it('sends a draft once that was stored though the page said otherwise', async () => {
    const { url, posted } = await startDesk();
    const tab = await signedInTab(url);
    failStatements(/^SELECT data FROM pauses WHERE chat/, { times: 1 });
    await box(tab).fill('Sorry!');
    await tab.press('Send');
    await tab.press('Send');

    expect(await posted()).toEqual(['Sorry!']);
  });

  it('takes a slow double click on Pause or Resume as one, also without JavaScript', async () => {
    const { url } = await startDesk();
    const { page, loading, placeOf, text } = await signedInTab(url, { javaScriptEnabled: false });

    for (const [name, state] of [
      ['Pause', /^Paused/],
      ['Resume', /^Active/],
    ] as const) {
      const place = await placeOf(name);
      await loading(() => page.mouse.click(...place));
      expect(await placeOf(name)).toEqual(place);
      expect(await page.getByRole('button', { name }).isDisabled()).toBe(true);
      expect(await text('.state')).toMatch(state);
    }
  });

  it('shows an answer that has failed in its place, and one that is on its way', async () => {
    const { app, adapter, clock, url, say, write } = await startDesk();
    adapter.fail(1, Object.assign(new Error('Forbidden'), { status: 403 }));
    await say({ text: 'first' });
    await app.engine.idle();
    await clock.advance(1000);
    await write('Anyone?');
    await app.engine.stop();
    await say({ text: 'second' });
    const tab = await signedInTab(url);

    expect(await tab.text('.transcript')).toMatch(/first\s+Failed\s+ChatError.*Re: Anyone.*second\s+Sending$/s);
    await tab.follow(/^Staff/);
    await tab.press('Retry');
    await app.engine.runs.cancel((await app.engine.runs.list({ search: 'second' }))[0].id);
    await app.engine.start();
    await app.engine.idle();
    await tab.page.goto(url);
    expect(await tab.text('.transcript')).toMatch(/Re: Anyone.*first\n.*second\s+Not sent$/s);
    expect(await tab.text('.transcript')).not.toContain('Failed');
  });

  it('lets staff choose among several agents, and proposes the one that has been in the chat', async () => {
    const { app, url } = await startDesk({ agents: [{ ...echo, name: 'billing', channels: [] }, agent] });
    const tab = await signedInTab(url);
    expect(await tab.page.getByLabel('Agent').inputValue()).toBe('agent');
    await tab.page.getByLabel('Agent').selectOption('billing');
    await box(tab).fill('Refunded.');
    await tab.press('Send');

    expect(await app.engine.runs.list({ search: 'Refunded' })).toMatchObject([{ agent: 'billing' }]);
    await tab.expectSound();
  });
});

describeEachStore((newDatabase) => {
  it("sends a form's answer once, but other words in that form, and each answer of a script", async () => {
    const { say, posted } = await startDesk({ store: newDatabase()() });
    const twice = await Promise.all([1, 2].map(() => say({ once: 'a', text: ' Yes,\r\nsoon.\r\n' })));
    await say({ once: 'a', text: 'No.' });
    for (const _ of [1, 2]) await say({ text: 'Ping' });

    expect(twice.map(({ status }) => status)).toEqual([303, 303]);
    expect(await posted()).toEqual(['Yes,\nsoon.', 'No.', 'Ping', 'Ping']);
  });
});

it('takes an answer of 25,000 Chinese characters', async () => {
  const { say, posted } = await startDesk();
  await say({ text: '茶'.repeat(25_000) });

  expect((await posted()).join('')).toBe('茶'.repeat(25_000));
});

it.each([
  ['no text', {}, 400, 'blank'],
  ['an invisible text', { text: ' \r\n\u200b' }, 400, 'blank'],
  ['a long name', { text: 'Hi', by: 'n'.repeat(101) }, 400, 'name was too long'],
  ['an unknown agent', { text: 'Hi', agent: 'nobody' }, 400, 'Choose one of the agents'],
  ['too much text', { text: '茶'.repeat(30_000) }, 413, 'form was too long'],
])('refuses an answer with %s', async (_, form, status, reason) => {
  const { say, posted } = await startDesk();
  const answer = await say(form);

  expect({ status: answer.status, page: await answer.text() }).toEqual({
    status,
    page: expect.stringContaining(reason),
  });
  expect(await posted()).toEqual([]);
});

it.each(['say', 'pause', 'resume'])('does not %s in a chat of which nothing is stored', async (form) => {
  const { app, owner, posted } = await startDesk();
  const answer = await submit(`${app.url}/console/chats/test:direct-Adam/${form}`, { text: 'Hi' }, owner);

  expect(answer.status).toBe(404);
  expect({ posted: await posted(), paused: await app.engine.chats.paused() }).toEqual({ posted: [], paused: [] });
});

it('shows a chat whose adapter is gone, and says why it cannot be answered', async () => {
  const store = createMemoryStore();
  const { app, clock, owner, errors } = await startDesk({ store });
  const address = encodeAddress({ adapter: 'gone', threadId: 'gone:1' });
  await new Engine({ store, agents: [], channels: [], clock }).chats.pause(address);
  const url = `${app.url}/console/chats/gone:1`;

  expect(await read(url, owner)).toContain('No messages are stored');
  const answer = await submit(`${url}/say`, { text: 'Hi' }, owner);
  expect(answer.status).toBe(400);
  expect(await answer.text()).toContain('no channel here reaches');
  expect(errors).toEqual([]);
});
