import { followThreads } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createTestClock, intakeContext, runStep } from 'chatlane/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { until } from '../../host/support/rig.js';
import { describeEachStore } from '../../host/support/stores.js';
import { startBot } from '../../platforms/support/bot.js';
import { discord } from '../../platforms/support/discord.js';
import { gchat } from '../../platforms/support/gchat.js';
import { slack } from '../../platforms/support/slack.js';
import { startStandIn } from '../../platforms/support/stand-in.js';
import { teams } from '../../platforms/support/teams.js';
import { telegram, USERS } from '../../platforms/support/telegram.js';
import { gate } from '../../support/channel.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const inSlack = (id) => ({ thread_ts: `1700000000.00000${id}` });
/** Where a message is, in the thread that message `id` began. */
const THREADS = [
  [slack, inSlack],
  [discord, (id) => ({ channel_id: `${id}`, channel_type: 11 })],
  [teams, (id) => ({ conversation: { id: `19:team@thread.tacv2;messageid=${id}`, conversationType: 'channel' } })],
  [gchat, (id) => ({ thread: { name: `spaces/S1/threads/${id}` } })],
] as const;

async function following(platform, channel = {}) {
  const bot = await startBot(platform, {
    channel,
    setUp: ({ intake }) => intake.after('allowMessage', followThreads()),
  });
  const inGroup = (id, raw = {}, said = {}) => bot.say({ id, chat: 'group', raw, ...said });
  return { ...bot, inGroup, events: () => bot.host.runs.map(({ input }) => input.event) };
}

describe.each(THREADS.map(([platform, within]) => ({ ...platform, within })))('on $name', (platform) => {
  it('follows the thread of a mention, and no other, until it has been quiet for a week', async () => {
    const { say, inGroup, events, host, errors } = await following(platform);
    await say({ id: 1, mention: true });
    await inGroup(2, platform.within(1));
    await inGroup(4, platform.within(3));
    for (const [id, ms] of [7 * DAY_MS - 1, 7 * DAY_MS - 1, 7 * DAY_MS].entries()) {
      await host.clock.advance(ms);
      await inGroup(5 + id, platform.within(1));
    }

    expect([events(), errors]).toEqual([['mention', 'mention', 'message', 'mention', 'mention', 'message'], []]);
  });
});

describe('on Slack', () => {
  it("follows neither a stranger's mention nor a refused one", async () => {
    const { say, inGroup, events } = await following(slack, { allowMessage: ({ message }) => !message.author.isBot });
    await say({ id: 1, mention: true, from: 'other bot' });
    await say({ id: 2, mention: true, file: { name: 'a', mimeType: 'text/plain', bytes: new Uint8Array(1) } });
    await inGroup(3, inSlack(1));
    await inGroup(4, inSlack(2));

    expect(events()).toEqual(['message', 'message']);
  });

  it('looks nothing up for chatter outside threads', async () => {
    const { inGroup, host, events } = await following(slack);
    const get = vi.spyOn(host.values, 'get');
    await inGroup(1);

    expect([events(), get.mock.calls]).toEqual([['message'], []]);
  });

  it.each([
    [true, ['mention', 'mention']],
    [false, ['message', 'mention']],
  ])('goes by the order of arrival when the first message is slow (it mentions: %s)', async (mention, expected) => {
    let release;
    const seen = [];
    const held = new Promise((resolve) => (release = resolve));
    const allowMessage = ({ message }) => (seen.push(message.id) === 1 ? held : true);
    const { inGroup, events } = await following(slack, { allowMessage });
    const first = inGroup(2, inSlack(1), { mention });
    await until(() => seen.length === 1);
    const second = inGroup(3, inSlack(1), { mention: !mention });
    await until(() => seen.length === 2);
    release(true);

    expect([await first, await second, events()]).toEqual([200, 200, expected]);
  });

  it('takes a follow-up right behind a slow mention, under any name and inside another function', async () => {
    const [step, held, seen] = [followThreads(), gate<boolean>(), []];
    const bot = await startBot(slack, {
      channel: { allowMessage: ({ message }) => (seen.push(message.id) === 1 ? held.opened : true) },
      setUp: ({ intake }) => intake.after('allowMessage', (ctx, next) => step(ctx, next), 'threads'),
    });
    const mention = bot.say({ id: 2, chat: 'group', raw: inSlack(1), mention: true });
    await until(() => seen.length === 1);
    const followUp = bot.say({ id: 3, chat: 'group', raw: inSlack(1) });
    await until(() => seen.length === 2);
    await bot.host.clock.advance(0);
    held.open(true);
    await Promise.all([mention, followUp]);

    expect(bot.host.runs.map(({ input }) => input.event)).toEqual(['mention', 'mention']);
  });

  it.each(['get', 'set'] as const)('asks for a follow-up again if the store fails to %s', async (method) => {
    const { say, inGroup, events, host } = await following(slack);
    vi.spyOn(host.values, method).mockRejectedValueOnce(new Error('away'));
    const both = async () => [await say({ id: 1, mention: true }), await inGroup(2, inSlack(1))];

    expect(await both()).toEqual([method === 'get' ? 200 : 503, 503]);
    expect([await both(), events()]).toEqual([
      [200, 200],
      ['mention', 'mention'],
    ]);
  });

  it('asks again for a follow-up whose mention failed, while that may be redelivered', async () => {
    const resolveInvoker = vi.fn().mockRejectedValueOnce(new Error('away'));
    const { say, inGroup, host } = await following(slack, { resolveInvoker });

    expect([await say({ id: 1, mention: true }), await inGroup(2, inSlack(1))]).toEqual([503, 503]);
    await host.clock.advance(6 * 60_000);
    expect(await inGroup(2, inSlack(1))).toBe(200);
  });
});

it('takes only replies to the bot in a Telegram group or topic', async () => {
  const { inGroup, events } = await following(telegram);
  const answering = (from, more = {}) => ({
    reply_to_message: { message_id: 5, date: 1, chat: { id: -100 }, from, text: 'earlier', ...more },
  });
  const topic = { is_topic_message: true, message_thread_id: 5, ...answering(USERS.self, { forum_topic_created: {} }) };
  await inGroup(11, {}, { mention: true });
  await inGroup(12);
  await inGroup(13, answering(USERS.self));
  await inGroup(14, answering(USERS.person));
  await inGroup(15, topic, { mention: true });
  await inGroup(16, topic);

  expect(events()).toEqual(['mention', 'message', 'mention', 'message', 'mention', 'message']);
});

it('takes only replies to the bot in a Discord channel', async () => {
  const { inGroup, events } = await following(discord);
  await inGroup(1, { referenced_message: { content: 'earlier', author: { id: '99' } } });
  await inGroup(2);

  expect(events()).toEqual(['mention', 'message']);
});

it('refuses to stand where it would see strangers, and a host with no values', async () => {
  const early = await startBot(slack, { setUp: ({ intake }) => intake.use(followThreads()) });
  const ctx = intakeContext({ event: 'mention', thread: 'start', host: { agents: [], dispatch: vi.fn() } });

  expect(await early.say({ mention: true })).toBe(503);
  await expect(runStep(followThreads(), ctx)).rejects.toThrow('"values"');
});

describeEachStore((newDatabase) => {
  it('follows through a restart, and not for ever', async () => {
    const [newStore, api, clock, heard] = [newDatabase(), await startStandIn(slack), createTestClock(), []];
    for (const id of [1, 2, 3]) {
      const agent = ({ input }) => void heard.push(input.message.text);
      const adapters = [slack.createAdapter(api)];
      const bot = createBot({ adapters, allowMessage: () => true, agent, store: newStore(), clock });
      await bot.start();
      onTestFinished(bot.stop);
      const said = { id, text: `${id}`, chat: 'group', from: 'person', mention: id === 1, raw: inSlack(1) } as const;
      const body = JSON.stringify(slack.event(said, api));
      const headers = { 'content-type': 'application/json', ...slack.sign(body, { forged: false, attempt: 0 }) };
      const request = new Request(`${api.url}/channels/chat/slack`, { method: 'POST', headers, body });
      expect((await bot.fetch(request)).status).toBe(200);
      await bot.engine.idle();
      await bot.stop();
      await clock.advance(id * 4 * DAY_MS);
    }

    expect(heard).toEqual([expect.stringMatching(/ 1$/), '2']);
  });
});
