import { loadThread } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { executionContext, runStep } from 'chatlane/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { lastPrompt, modelThat, userTexts } from '../../host/support/model.js';
import { startBot } from '../../platforms/support/bot.js';
import { discord } from '../../platforms/support/discord.js';
import { gchat } from '../../platforms/support/gchat.js';
import { github } from '../../platforms/support/github.js';
import { refusal, slack } from '../../platforms/support/slack.js';
import { startStandIn } from '../../platforms/support/stand-in.js';
import { teams } from '../../platforms/support/teams.js';
import { telegram } from '../../platforms/support/telegram.js';

const ROOT = '1700000000.000001';
const TEXT = '2*3*4 is wrong';
const SENT = '2023-11-14T22:13:20Z';
const earlierIn = (content) => JSON.parse(content).earlierMessages;

async function start(platform, agent, channel = {}) {
  const [api, errors] = [await startStandIn(platform), []];
  const adapter = platform.createAdapter(api);
  const options = { allowMessage: () => true, store: createMemoryStore(), onError: (error) => errors.push(error) };
  const bot = createBot({ ...options, adapters: [adapter], agent, channel: { untrusted: false, ...channel } });
  bot.execution.use(loadThread({ limit: 2 }));
  await bot.start();
  onTestFinished(bot.stop);
  async function say(said) {
    const body = JSON.stringify(platform.event({ text: 'why?', chat: 'group', from: 'person', ...said }, api));
    const headers = { 'content-type': 'application/json', ...platform.sign(body, { forged: false, attempt: 0 }) };
    await bot.fetch(new Request(`${api.url}/channels/chat/${platform.name}`, { method: 'POST', headers, body }));
    await bot.engine.idle();
  }
  return { api, adapter, errors, say };
}

const slackThread = ({ api }) =>
  api.intercept('conversations.replies', () => ({
    json: { ok: true, messages: [{ ts: ROOT, user: 'UBOB', text: TEXT }] },
  }));

it.each(
  [
    { platform: slack, raw: { thread_ts: ROOT }, serve: slackThread },
    {
      platform: discord,
      raw: { channel_id: '1', channel_type: 11 },
      serve: ({ api }) =>
        api.intercept('/channels/1/messages', ({ query }) => {
          const referenced_message = { id: '1', content: TEXT, author: { id: '8' }, timestamp: SENT };
          return { json: query.get('before') === '9' ? [{ id: '2', type: 21, content: '', referenced_message }] : [] };
        }),
    },
    {
      platform: gchat,
      serve: ({ api }) =>
        api.intercept('/messages', () => {
          const message = (id) => ({ name: `spaces/S1/messages/${id}`, text: TEXT, sender: { name: 'users/8' } });
          return { json: { messages: [10, 9, 8].map(message) } };
        }),
    },
    {
      platform: github,
      texts: [TEXT, TEXT],
      serve({ api }) {
        const comment = (id) => ({ id, body: TEXT, user: { id: 8, login: 'bob' } });
        api.intercept('/issues/1', () => ({ json: { ...comment(1), title: 'Old', comments: 202 } }));
        api.intercept('/comments', ({ query }) => ({ json: { 2: [6, 7], 3: [8, 9] }[query.get('page')].map(comment) }));
      },
    },
    {
      platform: teams,
      raw: {
        channelData: {
          team: { id: '19:team@thread.tacv2', aadGroupId: 'team' },
          channel: { id: '19:team@thread.tacv2' },
        },
      },
      // Graph's address cannot be moved, so its client is replaced.
      serve({ adapter }) {
        const message = (id) => ({ id, body: { contentType: 'text', content: TEXT }, from: { user: { id: 'bob' } } });
        const call = async () => ({ ...message('1'), value: [message('9')] });
        Object.assign(adapter.graphReader.deps, { graph: { call } });
      },
    },
  ].map((row) => ({ name: row.platform.name, ...row })),
)('gives an agent a $name thread', async ({ platform, raw, serve, texts }) => {
  const seen = [];
  const bot = await start(platform, ({ context }) => void seen.push(context.history, context.taint));
  serve(bot);
  await bot.say({ id: 9, mention: true, raw });

  expect(bot.errors).toEqual([]);
  expect([earlierIn(seen[0][0].content).map(({ text }) => text), seen[1]]).toEqual([texts ?? [TEXT], ['thread']]);
});

it("keeps the thread for the follow-up, and out of another thread's memory", async () => {
  const model = modelThat(() => undefined);
  const bot = await start(slack, { model, reply: 'text' });
  slackThread(bot);
  await bot.say({ id: 2, mention: true, raw: { thread_ts: ROOT } });
  await bot.say({ id: 3, text: 'and then?', raw: { thread_ts: ROOT } });
  const followUp = userTexts(lastPrompt(model));
  await bot.say({ id: 4, mention: true });

  expect(followUp).toEqual([TEXT, 'why?', 'and then?'].map((text) => expect.stringContaining(text)));
  expect(userTexts(lastPrompt(model))).toHaveLength(1);
  expect(bot.api.calls.filter(({ path }) => path.endsWith('conversations.replies'))).toHaveLength(1);
});

it('reports a missing scope, and answers without the thread', async () => {
  const bot = await start(slack, ({ context }) => context.reply(`${context.history.length}`));
  bot.api.intercept('conversations.replies', () => refusal('missing_scope'));
  await bot.say({ id: 2, mention: true, raw: { thread_ts: ROOT } });

  expect([bot.api.posts.map(({ text }) => text), bot.errors.map(String)]).toEqual([
    ['0'],
    [expect.stringContaining('read history')],
  ]);
});

it.each([true, false])('retries after a server error while it can: %s', async (willRetry) => {
  const ctx = executionContext({ willRetry });
  vi.spyOn(ctx, 'threadMessages').mockRejectedValue(Object.assign(new Error('down'), { status: 500 }));

  expect(await runStep(loadThread(), ctx).catch(() => 'retry')).toEqual(
    willRetry ? 'retry' : expect.objectContaining({ calledNext: true }),
  );
});

it("replays what it fetched, and takes no taint from the bot's and the sender's words", async () => {
  const threadMessages = [
    { id: '1', text: 'mine', author: { id: 'user-1' }, fromBot: false },
    { id: '2', text: 'yours', fromBot: true },
  ];
  const recorded = new Map();
  const [first, replay] = [threadMessages, []].map((threadMessages) =>
    executionContext({ threadMessages, recorded, taint: [] }),
  );
  for (const ctx of [first!, replay!]) await runStep(loadThread(), ctx);

  expect([first!.history.length, replay!.history, replay!.taint]).toEqual([1, first!.history, []]);
});

it.each([
  ['a command', { interaction: { type: 'command', name: 'help', args: '' } }],
  ['a trigger', { id: '' }],
] as const)('gives the thread to the mention after %s, which could not fetch it', async (_, first) => {
  const before = executionContext({ ...first, turns: [] });
  await runStep(loadThread(), before);
  const turns = [{ messages: [before.prompt], taint: [] }];
  const threadMessages = [{ id: '1', text: TEXT, fromBot: false }];
  const mention = executionContext({ turns, threadMessages, values: before.values });
  await runStep(loadThread(), mention);

  expect(earlierIn(mention.history[0]?.content)).toEqual([{ text: TEXT }]);
});

it('keeps the latest of a thread that is too long, and says so', async () => {
  const threadMessages = 'abcdefgh'.split('').map((id) => ({ id, text: id.repeat(5000), fromBot: false }));
  const ctx = executionContext({ threadMessages });
  await runStep(loadThread(), ctx);

  expect(JSON.parse(ctx.history[0]!.content as string)).toMatchObject({
    earlierMessages: 'cdefgh'.split('').map((id) => ({ text: `${id.repeat(3993)}… [cut]` })),
    olderOmitted: true,
  });
});

it.each([
  [undefined, ['slack:C1', 'slack:D1']],
  ['thread', [`slack:C1:${ROOT}`, 'slack:D1']],
] as const)('names the memory with groupMemory: %s', async (groupMemory, chats) => {
  const bot = await startBot(slack, { channel: { groupMemory } });
  bot.host.agents[0]!.conversation = true;
  for (const chat of ['group', 'direct'] as const) await bot.say({ chat, raw: { thread_ts: ROOT } });

  expect(bot.host.runs.map(({ conversation }) => conversation!.chat)).toEqual(chats);
});

it("keeps a Telegram group's replies in its one memory", async () => {
  const bot = await startBot(telegram, { channel: { groupMemory: 'thread' } });
  bot.host.agents[0]!.conversation = true;
  for (const raw of [{}, { message_thread_id: 5 }]) await bot.say({ chat: 'group', raw });

  expect(bot.host.runs.map(({ conversation }) => conversation!.chat)).toEqual(['telegram:-100', 'telegram:-100']);
});
