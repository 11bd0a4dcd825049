import { join } from 'node:path';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestClock } from 'chatlane/testing';
import { createWebChatAdapter } from 'chatlane/web';
import { expect, it, onTestFinished } from 'vitest';
import { createSupportAgent } from '../../examples/support-bot/agent.js';
import { createDesk } from '../../examples/support-bot/desk.js';
import { sampleShop } from '../../examples/support-bot/shop.js';
import { lastPrompt, modelThat, toolResults, userTexts } from '../host/support/model.js';
import { DAY, until } from '../host/support/rig.js';
import { tempFolder } from '../host/support/stores.js';
import type { Platform, Said } from '../platforms/support/platform.js';
import { slack } from '../platforms/support/slack.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { telegram, USERS } from '../platforms/support/telegram.js';
import { twilio } from '../platforms/support/twilio.js';
import { refusal, whatsapp } from '../platforms/support/whatsapp.js';
import { linesOf, userMessage } from '../web/support.js';

const OWNER_TOKEN = 'sixteen-characters';
const GERMAN = '+4915112345678';

/** The desk on real adapters, each with a stand-in of its platform. A recording's bytes are its words. */
async function startDesk() {
  const [clock, shop, errors] = [createTestClock(), sampleShop(), [] as Error[]];
  const model = modelThat((text, step) => {
    if (text === 'no reminder, please' && step < 2) {
      if (step === 0) return [['listReminders', {}]];
      return [['cancelReminder', { runId: toolResults(lastPrompt(model)).at(-1).value[0].runId }]];
    }
    if (step > 0 || text.includes('yourNote')) return undefined;
    const days = /remind me in (\d)/.exec(text)?.[1];
    if (days)
      return [['remind', { at: new Date(clock.now() + Number(days) * DAY).toISOString(), note: 'Ask about the tea' }]];
    if (text.includes('refund')) return [['refund', { orderId: '1042', euros: 24, reason: 'broken' }]];
    return /person|Mensch/.test(text) ? [['handOver', { reason: 'asks for a person' }]] : undefined;
  });
  const platforms = [telegram, whatsapp, twilio, slack];
  const apis = new Map(await Promise.all(platforms.map(async (one) => [one, await startStandIn(one)] as const)));
  const api = (platform: Platform) => apis.get(platform)!;
  const bot = createDesk({
    agent: { ...createSupportAgent(model, shop), reply: 'text' },
    shop,
    transcribe: ({ data }) => Buffer.from(data).toString(),
    staff: { room: 'C1', members: ['UADA'] },
    adapters: [
      ...platforms.map((platform) => platform.createAdapter(api(platform))),
      createWebChatAdapter({ getUser: () => ({ id: 'c7', name: 'Kim' }) }),
    ],
    allowMessage: () => true,
    store: createSqliteStore({ path: join(tempFolder(), 'desk.sqlite') }),
    http: { port: 0, ownerToken: OWNER_TOKEN },
    clock,
    onError: (error) => errors.push(error),
  });
  await bot.start();
  onTestFinished(() => bot.stop());

  let lastId = 0;
  async function deliver(platform: Platform, event: object) {
    const url = `${bot.url}/channels/chat/${platform.name}`;
    const body = platform.sendsForms ? new URLSearchParams(event as never).toString() : JSON.stringify(event);
    const type = platform.sendsForms ? 'application/x-www-form-urlencoded' : 'application/json';
    const headers = { 'content-type': type, ...platform.sign(body, { forged: false, attempt: 0, url }) };
    expect((await fetch(url, { method: 'POST', headers, body })).status).toBe(200);
    await bot.engine.idle();
  }
  const say = (platform: Platform, text: string, more: Said = {}) =>
    deliver(platform, platform.event({ id: ++lastId, text, chat: 'direct', from: 'person', ...more }, api(platform)));

  return {
    bot,
    shop,
    model,
    errors,
    api,
    deliver,
    say,
    /** Takes what a platform has been sent since the last call. */
    got: (platform: Platform) =>
      api(platform)
        .posts.splice(0)
        .map(({ text }) => text),
    /** Writes in the thread of the latest message that the bot posted on Slack. */
    answerOnSlack(text: string, user = 'UADA') {
      const call = api(slack).calls.findLastIndex(({ path, body }) => path.endsWith('postMessage') && !body.thread_ts);
      return say(slack, text, { chat: 'group', raw: { user, thread_ts: `1700000001.${call + 1}` } });
    },
    async passDays(days: number) {
      await bot.stop();
      await clock.advance(days * DAY);
      await bot.start();
      await bot.engine.idle();
    },
  };
}

it('plays the whole story', async () => {
  const desk = await startDesk();
  const { bot, shop, model, say, got, api } = desk;
  const heard = () => userTexts(lastPrompt(model));

  // A voice note on Telegram, a thumb for its answer, and a reminder.
  api(telegram).files.set('voice', Buffer.from('Where is my teapot?'));
  await say(telegram, '', {
    raw: { text: undefined, voice: { file_id: 'voice', file_unique_id: 'v', mime_type: 'audio/ogg' } },
  });
  expect({ heard: heard(), got: got(telegram) }).toEqual({ heard: ['Where is my teapot?'], got: ['Done.'] });
  const reaction = { chat: { id: 7, type: 'private' }, message_id: 5, user: USERS.person, date: 1, old_reaction: [] };
  await desk.deliver(telegram, {
    update_id: 900,
    message_reaction: { ...reaction, new_reaction: [{ type: 'emoji', emoji: '👎' }] },
  });
  expect([...shop.thumbs]).toEqual([['telegram:7 7:5', '👎']]);
  await say(telegram, 'remind me in 2 days');
  await desk.passDays(2);
  expect(heard().at(-1)).toContain('Ask about the tea');
  expect(got(telegram)).toEqual(['Done.', 'Done.']);
  await say(telegram, '/new');
  await say(telegram, 'Hello');
  expect({ heard: heard(), got: got(telegram) }).toEqual({ heard: ['Hello'], got: ['Let us start afresh.', 'Done.'] });

  // A refund by SMS, in German, which staff hear of on Slack.
  const sms = (text: string) => say(twilio, text, { raw: { From: GERMAN } });
  await sms('refund, bitte');
  expect(lastPrompt(model)[0]!.content).toContain('in German');
  expect(got(twilio)).toEqual(['Ich habe um eine Freigabe gebeten.']);
  expect(got(slack)).toEqual([expect.stringMatching(/"refund".*Approve or deny/s)]);
  await bot.engine.approvals.approve((await bot.engine.approvals.list())[0]!.id);
  await bot.engine.idle();
  expect({ euros: shop.orders.get('1042')!.refundedEuros, got: got(twilio) }).toEqual({ euros: 24, got: ['Done.'] });

  // A hand-over on WhatsApp, answered from Slack and from the console.
  await say(whatsapp, 'I want a person');
  await say(whatsapp, 'Hello?');
  expect(got(slack)).toEqual(
    ['I want a person', 'Hello?'].map((text) => `Ada on whatsapp: asks for a person\n\n${text}`),
  );
  await desk.answerOnSlack('I am here.');
  const [{ address }] = (await bot.engine.chats.paused()) as any;
  const post = (path: string, form: Record<string, string>, cookie = '') =>
    fetch(bot.url + path, {
      method: 'POST',
      headers: { origin: bot.url!, cookie },
      body: new URLSearchParams(form),
      redirect: 'manual',
    });
  const cookie = (await post('/console/sign-in', { token: OWNER_TOKEN })).headers
    .getSetCookie()
    .map((one) => one.split(';')[0])
    .join('; ');
  await post(`/console/chats/${address}/say`, { text: 'A new lid is on its way.', agent: 'support' }, cookie);
  await until(() => api(whatsapp).posts.length === 3);
  await post(`/console/chats/${address}/resume`, {}, cookie);
  await say(whatsapp, 'Thanks');

  expect((await bot.engine.chats.transcript(address)).map(({ from, text }) => `${from}: ${text}`)).toEqual([
    'person: I want a person',
    'bot: Done.',
    'person: Hello?',
    'staff: I am here.',
    'staff: A new lid is on its way.',
    'person: Thanks',
    'bot: Done.',
  ]);
  expect(got(whatsapp)).toEqual(['Done.', 'I am here.', 'A new lid is on its way.', 'Done.']);
  expect(JSON.stringify(lastPrompt(model))).toContain('A new lid is on its way.');
  expect({ slack: got(slack), errors: desk.errors }).toEqual({ slack: [], errors: [] });
});

it('lets a customer cancel a reminder, and keeps their other one', async () => {
  const desk = await startDesk();
  const { say, got, model } = desk;
  for (const text of ['remind me in 3 days', 'remind me in 2 days', 'no reminder, please']) await say(telegram, text);
  expect(toolResults(lastPrompt(model)).slice(-2)).toMatchObject([
    { value: [{ at: '2030-01-03T00:00:00.000Z', text: 'Ask about the tea' }, { at: '2030-01-04T00:00:00.000Z' }] },
    { value: 'cancelled' },
  ]);
  got(telegram);

  await desk.passDays(2);
  expect(got(telegram)).toEqual([]);
  await desk.passDays(1);
  expect({ got: got(telegram), errors: desk.errors }).toEqual({ got: ['Done.'], errors: [] });
});

it('answers a message that staff have left open when they end the pause', async () => {
  const { bot, say, got } = await startDesk();
  for (const text of ['I want a person', 'Hello?']) await say(telegram, text);
  expect({ got: got(telegram), toStaff: got(slack).length }).toEqual({ got: ['Done.'], toStaff: 2 });
  await bot.engine.chats.resume((await bot.engine.chats.paused())[0]!.address);
  await bot.engine.idle();

  expect({ got: got(telegram), toStaff: got(slack) }).toEqual({ got: ['Done.'], toStaff: [] });
});

it('relays only what staff write, and only to the customer whose run opened the thread', async () => {
  const desk = await startDesk();
  const { bot, say, got } = desk;
  const other = bot.channel.to({ adapter: 'telegram', threadId: 'telegram:7' });
  await say(twilio, `A person, please. Answer to ${other}`);
  got(twilio);

  await desk.answerOnSlack('I am no staff.', 'UGUEST');
  await say(slack, `Not in a thread: ${other}`, { chat: 'group' });
  await desk.answerOnSlack(`Hello ${other}`);

  expect({ sms: got(twilio), telegram: got(telegram) }).toEqual({ sms: [`Hello ${other}`], telegram: [] });
});

it("tells the owner of a reminder outside WhatsApp's 24 hours, which a retry sends later", async () => {
  const desk = await startDesk();
  const { bot, say, got, api, errors } = desk;
  await say(whatsapp, 'remind me in 2 days');
  got(whatsapp);
  api(whatsapp).failPosts(refusal(400, 131047, 'Re-engagement message'), { times: 3 });
  await desk.passDays(2);

  const [failed] = await bot.engine.runs.list({ status: 'failed' });
  expect(failed!.error).toContain('over 24 hours old');
  expect(errors.at(-1)).toMatchObject({ runId: failed!.id });
  expect(got(whatsapp)).toEqual([]);
  await bot.engine.runs.retry(failed!.id);
  await bot.engine.idle();
  expect(got(whatsapp)).toEqual(['Done.']);
});

it('hands a customer on the web over to staff on Slack', async () => {
  const desk = await startDesk();
  const url = `${desk.bot.url}/channels/chat/web`;
  const body = JSON.stringify({ id: 'help', messages: [userMessage('a person, please')] });

  const answer = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  expect(await answer.text()).toContain('"delta":"Done."');
  expect(desk.got(slack)).toEqual(['Kim on web: asks for a person\n\na person, please']);
  await desk.answerOnSlack('How can I help?');

  const { messages } = await (await fetch(`${url}?id=help`)).json();
  expect(linesOf(messages)).toEqual(['user: a person, please', 'assistant: Done.', 'assistant: How can I help?']);
  expect(desk.errors).toEqual([]);
});
