import { join } from 'node:path';
import { createMemoryState } from '@chat-adapter/state-memory';
import Database from 'better-sqlite3';
import { createChatIngressAdapter, ValidationError } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore, defineTool } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestAdapter, createTestBot } from 'chatlane/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { lastPrompt, modelThat, userTexts } from '../host/support/model.js';
import { until } from '../host/support/rig.js';
import { tempFolder } from '../host/support/stores.js';
import { slack } from '../platforms/support/slack.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { teams } from '../platforms/support/teams.js';
import { telegram } from '../platforms/support/telegram.js';
import { VERIFY_TOKEN, whatsapp } from '../platforms/support/whatsapp.js';
import { throwing } from '../support/channel.js';

const echo = ({ input, context }) => context.reply(`You said: ${input.message.text}`);
const everyone = { allowMessage: () => true, agent: echo };
const inMemory = (options) =>
  createBot({ ...everyone, adapters: [createTestAdapter()], store: createMemoryStore(), ...options });
const offline = (options) => createTestBot((offline) => createBot({ ...everyone, ...options, ...offline }));

/** A started bot on a real adapter that talks to a stand-in. */
async function startOn(platform, options = {}, adapterOptions = {}) {
  const api = await startStandIn(platform);
  const errors: Error[] = [];
  const adapters = [platform.createAdapter(api, adapterOptions)];
  const bot = inMemory({ adapters, onError: (error) => errors.push(error), ...options });
  await bot.start();
  onTestFinished(bot.stop);
  const url = `${bot.url ?? api.url}/channels/chat/${platform.name}`;
  return {
    bot,
    api,
    errors,
    url,
    async say(said, forged = false) {
      const body = JSON.stringify(platform.event({ id: 1, text: 'hi', chat: 'direct', from: 'person', ...said }, api));
      const headers = { 'content-type': 'application/json', ...platform.sign(body, { forged, attempt: 0 }) };
      return (await (bot.url ? fetch : bot.fetch)(new Request(url, { method: 'POST', headers, body }))).status;
    },
    replies: () => bot.engine.idle().then(() => api.posts.map(({ text }) => text)),
  };
}

describe.each([telegram, slack])('on $name', (platform) => {
  it.each([undefined, { port: 0 }])('answers a message once, and no forged one, with http: %j', async (http) => {
    const store = createSqliteStore({ path: join(tempFolder(), 'bot.sqlite') });
    const { bot, say, replies, errors } = await startOn(platform, { store, http });

    expect([await say({}), await say({}), await say({ id: 2 }, true)]).toEqual([200, 200, 401]);
    expect([await replies(), errors, bot.url !== undefined]).toEqual([['You said: hi'], [], http !== undefined]);
  });

  it('ignores other bots, and says that a file is too large', async () => {
    const { say, replies, api } = await startOn(platform);
    await say({ from: 'other bot' });
    await say({ id: 2, file: { name: 'a.txt', mimeType: 'text/plain', bytes: new Uint8Array(21 * 2 ** 20) } });
    await until(() => api.posts.length > 0);

    expect(await replies()).toEqual([expect.stringContaining('too large')]);
  });

  it('splits a long reply', async () => {
    const { say, replies } = await startOn(platform, { agent: ({ context }) => context.reply('word '.repeat(1000)) });
    await say({});

    expect(await replies()).toHaveLength(2);
  });
});

describe("the Chat's state", () => {
  it("keeps Slack's look-ups through a restart", async () => {
    const path = join(tempFolder(), 'bot.sqlite');
    const lookUps = [];
    for (const id of [1, 2]) {
      const { bot, api, say } = await startOn(slack, { store: createSqliteStore({ path }) });
      await say({ id });
      await bot.stop();
      lookUps.push(api.calls.filter(({ path }) => path.endsWith('users.info')).length);
    }

    expect(lookUps).toEqual([1, 0]);
  });

  it('has Slack deliver again while the store is away', async () => {
    const path = join(tempFolder(), 'bot.sqlite');
    const options = { store: createSqliteStore({ path }), channel: { webhookTimeoutMs: 500 } };
    const { say, replies } = await startOn(slack, options);
    const outage = new Database(path).exec('BEGIN IMMEDIATE');
    expect(await say({})).toBe(503);
    outage.close();

    expect([await say({}), await replies()]).toEqual([200, ['You said: hi']]);
  });

  it('can be your own', async () => {
    const state = createMemoryState();
    const { say } = await startOn(slack, { state });
    await say({});

    expect(await state.get('slack:user:UADA')).toMatchObject({ displayName: 'ada' });
  });
});

describe('by platform', () => {
  const handshake = (url) => new Request(`${url}?hub.mode=subscribe&hub.verify_token=${VERIFY_TOKEN}&hub.challenge=42`);

  it("answers WhatsApp's handshake, and no GET elsewhere", async () => {
    const [meta, other] = [await startOn(whatsapp), await startOn(telegram)];

    expect(await (await meta.bot.fetch(handshake(meta.url))).text()).toBe('42');
    expect((await other.bot.fetch(handshake(other.url))).status).toBe(405);
  });

  it('knows a wrapped adapter under a custom name', async () => {
    const api = await startStandIn(whatsapp);
    const renamed = Object.assign(whatsapp.createAdapter(api), { name: 'sales' });
    const bot = inMemory({ adapters: [createChatIngressAdapter(renamed, { kind: 'whatsapp' })] });
    await bot.start();
    onTestFinished(bot.stop);

    expect(await (await bot.fetch(handshake(`${api.url}/channels/chat/sales`))).text()).toBe('42');
  });

  it('answers a Teams chat with a long id', async () => {
    const { say, replies } = await startOn(teams);
    await say({ raw: { conversation: { id: `a:${'x'.repeat(200)}`, conversationType: 'personal' } } });

    expect(await replies()).toEqual(['You said: hi']);
  });

  it('takes no webhook for a Telegram bot that has no secret', async () => {
    const api = await startStandIn(telegram);
    api.intercept('/getUpdates', () => new Promise(() => {}));
    const bot = inMemory({ adapters: [telegram.createAdapter(api, { mode: 'polling', secretToken: undefined })] });
    await bot.start();
    onTestFinished(bot.stop);
    const body = JSON.stringify(telegram.event({ id: 1, text: 'hi', chat: 'direct', from: 'person' }, api));

    const request = new Request(`${api.url}/channels/chat/telegram`, { method: 'POST', body });
    expect((await bot.fetch(request)).status).toBe(401);
  });
});

it('serves its health, and nothing unknown, with no server', async () => {
  const bot = inMemory({});
  const status = async (path) => (await bot.fetch(new Request(`http://localhost${path}`))).status;
  expect(await status('/health')).toBe(503);
  await bot.start();
  onTestFinished(bot.stop);

  const paths = ['/health', '/channels/chat/test/', '/channels/chat/other', '/channels/other/test', '/approvals'];
  expect(await Promise.all(paths.map(status))).toEqual([200, 405, 404, 404, 404]);
});

it('holds its steps by name, all but two behind those that `use` adds', () => {
  const { intake, execution, outbound } = inMemory({});
  for (const stack of [intake, execution, outbound]) stack.use((_, next) => next(), 'mine');

  expect([intake, execution, outbound].map(({ names }) => names.join(' '))).toEqual([
    'mine skipBots skipSelf validateIds allowMessage replyOnRefusal followThreads includeQuotes stopOnRequest acceptAttachments resolveInvoker dispatchWithRetry',
    'privateTools replyOnFailure steer mine showTyping loadMemory remember respond',
    'mine splitText retryRateLimit render prepare online postWithTimeout',
  ]);
});

describe('offline', () => {
  it("sends a model's text, and remembers the chat", async () => {
    const model = modelThat(() => undefined);
    const bot = offline({ agent: { model } });
    await bot.send('one');
    await bot.send('two');

    expect(await bot.replies()).toEqual(['Done.', 'Done.']);
    expect(userTexts(lastPrompt(model))).toEqual(['one', 'two']);
  });

  it('says nothing to a stranger', async () => {
    const bot = offline({ allowMessage: ({ message }) => message.author.userId === 'me' });
    await bot.send({ text: 'theirs' });
    await bot.send({ text: ' ' });
    await bot.send({ text: 'mine', author: { userId: 'me' } });

    expect(await bot.replies()).toEqual(['You said: mine']);
  });

  it('apologizes for a run that failed', async () => {
    const bot = offline({ agent: () => Promise.reject(new Error('broken')), maxAttempts: 1 });
    await bot.send();

    expect(await bot.replies()).toEqual([expect.stringContaining('something went wrong')]);
    expect(bot.errors).toHaveLength(1);
  });

  it('apologizes once for a step of your own that throws on every attempt', async () => {
    const bot = offline({});
    bot.engine.execution.use(() => Promise.reject(new Error('broken')));
    await bot.send();
    await bot.clock.advance(60_000);

    expect(await bot.replies()).toEqual([expect.stringContaining('something went wrong')]);
  });

  const file = { type: 'file', data: Buffer.from('x') };
  it.each([
    ['a conversation that is denied', { conversations: { authorize: () => false } }, {}],
    ['the same with a file', { conversations: { authorize: () => false } }, { attachments: [file] }],
    ['a step of your own', { channel: { resolveInvoker: throwing(new ValidationError('No.')) } }, {}],
  ])('blames no text or file for %s', async (_, options, message) => {
    const bot = offline({ agent: { run: echo, conversation: true }, ...options });
    await bot.send(message);
    await until(() => bot.adapter.posts.length > 0);

    expect(await bot.replies()).toEqual(["Sorry, I can't take that message."]);
  });

  it('says so if a message has no text', async () => {
    const bot = offline({});
    await bot.send(' ');
    await until(() => bot.adapter.posts.length > 0);

    expect(await bot.replies()).toEqual([expect.stringContaining('It has no text')]);
  });

  it('takes no name of a once for the mark of a step or of an approval', async () => {
    for (const name of ['form:step:2', 'take:leave']) {
      const execute = (_, { context }) => context.once(name, () => context.reply('Filled in.'));
      const tools = { fill: defineTool({ description: '', inputSchema: z.object({}), execute }) };
      const model = modelThat((_, step) => (step === 0 ? [['fill', {}]] : []));
      const bot = offline({ agent: { model, tools }, maxAttempts: 1 });
      await bot.send();

      expect(await bot.replies(), name).toEqual(['Filled in.']);
    }
  });

  it('runs several agents', async () => {
    const bot = offline({ agent: undefined, agents: [echo, { name: 'second', run: echo }] });
    await bot.send();

    expect(await bot.replies()).toHaveLength(2);
    expect((await bot.engine.runs.list()).map(({ agent }) => agent).sort()).toEqual(['assistant', 'second']);
  });

  it('refuses a bot that kept its own adapters', () => {
    const adapters = [createTestAdapter({ name: 'real' })];

    expect(() => createTestBot((offline) => createBot({ ...offline, ...everyone, adapters }))).toThrow('not offline');
  });
});

describe('a guarded tool', () => {
  const agentWith = (execute = () => 'paid') => ({
    model: modelThat((_, step) => (step === 0 ? [['refund', {}]] : undefined)),
    tools: { refund: { description: '', inputSchema: z.object({}), execute, trust: { guardWhenTainted: true } } },
  });

  it.each(['check', 'start'])('is refused by %s if nobody could approve it, with the ways out', async (method) => {
    const adapter = createTestAdapter();
    const initialize = vi.spyOn(adapter, 'initialize');
    const bot = inMemory({ agent: agentWith(), adapters: [adapter], http: { port: 0 } });

    await expect(bot[method]()).rejects.toThrow(/"refund".*ownerToken.*approvalUrl.*guardWhenTainted.*untrusted/s);
    expect([bot.url, initialize.mock.calls]).toEqual([undefined, []]);
  });

  it('is refused in a trusted channel too if it has needsApproval', async () => {
    const refund = { inputSchema: z.object({}), execute() {}, needsApproval: true };
    const bot = inMemory({ agent: { ...agentWith(), tools: { refund } }, channel: { untrusted: false } });

    await expect(bot.check()).rejects.toThrow('remove the tool\'s "needsApproval"');
  });

  it('is refused offline too', () => expect(offline({ agent: agentWith() }).send()).rejects.toThrow('"refund"'));

  it.each([{ untrusted: false }, { approvalUrl: () => 'link' }])('passes with channel: %o', async (channel) => {
    await expect(inMemory({ agent: agentWith(), channel }).check()).resolves.toBeUndefined();
  });

  it("gives onError the link to the owner's page, given only a token", async () => {
    const execute = vi.fn(() => 'paid');
    const http = { port: 0, ownerToken: 'sixteen-characters' };
    const onError = vi.fn();
    const { bot, say, replies } = await startOn(telegram, { agent: agentWith(execute), http, onError });
    await say({});
    expect(await replies()).toEqual(["That needs approval first. I've asked for it."]);
    const [approval] = await bot.engine.approvals.list();
    const link = `${bot.url}/approvals/${approval!.id}`;

    expect(onError.mock.calls).toMatchObject([[{ message: expect.stringContaining(` ${link} `) }]]);
    expect(await (await fetch(link)).text()).toContain('type="password"');
    expect(execute).not.toHaveBeenCalled();
    await bot.engine.approvals.approve(approval!.id);
    expect([(await replies()).at(-1), execute.mock.calls.length]).toEqual(['Done.', 1]);
  });
});

it.each([
  [{ adapters: [] }, 'createBot: "adapters"'],
  [{ adapters: [createTestAdapter] }, '"adapters.0": expected an adapter'],
  [{ adapters: [createTestAdapter(), createTestAdapter()] }, 'distinct names'],
  [{ allowMessage: undefined }, '"allowMessage": expected a function that says who may use the bot'],
  [{ agent: undefined }, 'either "agent" or "agents"'],
  [{ agents: [echo] }, 'either "agent" or "agents"'],
  [{ agent: 'gpt' }, '"agent": expected a function'],
  [{ agent: { instructions: 'Be brief.' } }, '"model"'],
  [{ channel: { allowMessage: () => true } }, '"channel.allowMessage": createBot sets it'],
  [{ channel: { timeoutMS: 1 } }, 'timeoutMS'],
  [{ http: { prot: 1 } }, 'prot'],
  [{ http: { channelRateLimits: { other: false } } }, 'which is no channel'],
  [{ state: {} }, 'expected a Chat SDK state'],
  [{ concurency: 1 }, 'concurency'],
])('explains a wrong option: %#', (options, message) => expect(() => inMemory(options)).toThrow(message));
