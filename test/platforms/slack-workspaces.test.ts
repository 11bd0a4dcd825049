import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SlackAdapter } from '@chat-adapter/slack';
import { chat, loadThread } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestHost } from 'chatlane/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readError } from '../../src/platforms/slack/errors.js';
import { tempFolder } from '../host/support/stores.js';
import richSlack from './rich/slack.js';
import { type BotOptions, startBot } from './support/bot.js';
import { startRich } from './support/rich.js';
import { click, command, reaction, refusal, slack, webhook } from './support/slack.js';
import { slackInstallApp } from './support/slack-install.js';
import { type StandIn, startStandIn } from './support/stand-in.js';
import { failureOf, until } from './support/waiting.js';

const SEVERAL = { botToken: undefined, clientId: 'id', clientSecret: 'secret', encryptionKey: 'ab'.repeat(32) };
const installation = (id: string) => ({ botToken: `xoxb-${id}`, botUserId: `UBOT${id}` });
const DOWN = new Error('The state is down.');
let lastId = 0;

/** A message's webhook body, as Slack sends it for one installation. */
function message(team: string, channel: string, raw: object = {}, fields: object = {}) {
  const said = {
    id: ++lastId,
    text: 'hi',
    from: 'person',
    chat: channel.startsWith('D') ? 'direct' : 'group',
  } as const;
  const event = slack.event({ ...said, raw: { channel, ...raw } }, undefined as never);
  return { ...event, team_id: team, authorizations: [{ team_id: team }], ...fields };
}

/** The token of each call to a method. */
const tokens = (api: StandIn, method = 'chat.postMessage') =>
  api.calls.filter(({ path }) => path.endsWith(method)).map(({ body }) => body.token);

async function start({ adapter: config, ...options }: BotOptions = {}) {
  const channels = [
    chat.on({ events: ['direct', 'mention', 'message'] }),
    chat.on({ interactions: ['action', 'command', 'reaction'] }),
  ];
  const host = createTestHost({ agents: [{ name: 'agent', channels }] });
  const bot = await startRich(richSlack, { host, adapter: { ...SEVERAL, ...config }, ...options });
  const adapter = bot.adapter as SlackAdapter;
  if (!options.state) for (const id of ['T1', 'T2', 'E1']) await adapter.setInstallation(id, installation(id));
  const to = (channel: string) => bot.channel.to({ adapter: 'slack', threadId: `slack:${channel}:` });
  return {
    ...bot,
    adapter,
    deliver: async (payload: object) =>
      (await bot.channel.in!({ request: webhook(bot.api.url, payload), subpath: 'slack' })).status,
    sendTo: (channel: string, fields: object = {}) =>
      bot.channel.send({ kind: 'message', key: `key-${++lastId}`, body: 'hello', ...fields }, to(channel)),
  };
}

describe.each([
  ['a message', () => message('T2', 'D2')],
  ['a click', () => click(1, 'D2', { team: { id: 'T2' } })],
  ['a command', () => command(1, 'D2', { team_id: 'T2' })],
  ['a reaction', () => ({ ...reaction(1, 'D2'), authorizations: [{ team_id: 'T2' }] })],
])('%s', (_, payload) => {
  it("is answered with its workspace's token, by another worker too", async () => {
    const bot = await start();
    await bot.deliver(payload());
    await bot.deliver(message('T1', 'D1'));
    const other = await start({ state: bot.state });
    for (const channel of ['D2', 'D1']) await other.sendTo(channel);

    expect(tokens(other.api)).toEqual(['xoxb-T2', 'xoxb-T1']);
    expect(bot.host.runs[0]).toMatchObject({ input: { threadId: 'slack:D2:' } });
    expect(bot.errors).toEqual([]);
  });

  it.each(['get', 'getList', 'appendToList'] as const)("gets a 503 if the state's %s fails", async (method) => {
    const bot = await start();
    const same = payload();
    vi.spyOn(bot.state, method).mockRejectedValueOnce(DOWN);
    expect(await bot.deliver(same)).toBe(503);
    expect(bot.host.runs).toEqual([]);

    expect(await bot.deliver(same)).toBe(200);
    expect(bot.host.runs).toHaveLength(1);
  });
});

it("looks a reaction up with its workspace's token, and skips that of any of its own bots", async () => {
  const bot = await start();
  const from = (team: string, user: string) => ({
    ...reaction(++lastId, 'C1', { user }),
    authorizations: [{ team_id: team }],
  });
  await bot.deliver(from('T1', 'UBOTT1'));
  await bot.deliver(from('T2', 'UBOTT1'));
  await bot.deliver(from('T2', 'UADA'));

  expect(bot.host.runs.map(({ input }) => input.message.author)).toEqual([{ id: 'UADA', name: 'ada' }]);
  expect(tokens(bot.api, 'chat.getPermalink')).toEqual(['xoxb-T2']);
});

it("stores a channel's workspace once, and no token", async () => {
  const bot = await start();
  await bot.deliver(message('T1', 'C1', {}, { context_team_id: 'T1' }));
  await bot.deliver(message('T1', 'C1', {}, { context_team_id: 'T1' }));
  for (const id of [1, 2]) await bot.deliver(click(id, 'C1', { team: { id: 'T1' } }));
  const stored = await bot.state.getList('slack:workspaces:slack:C1');

  // A click says less than a message.
  expect(stored).toHaveLength(2);
  expect(JSON.stringify(stored)).not.toContain('xoxb');
});

it('reaches a channel whose workspaces an earlier release stored', async () => {
  const bot = await start();
  const organization = { installationId: 'E1', isEnterpriseInstall: true, teamId: 'T7', contextTeamId: 'T8' };
  await bot.state.appendToList('slack:workspaces:slack:C1', organization);
  await bot.sendTo('C1');
  await bot.deliver(message('T2', 'C1'));
  await bot.sendTo('C1');

  const asOrganization = { token: 'xoxb-E1', team_id: 'T7', client_context_team_id: 'T8' };
  const posts = bot.api.calls.filter(({ path }) => path.endsWith('chat.postMessage'));
  expect(posts.map(({ body }) => body)).toMatchObject([asOrganization, asOrganization]);
});

it("gives a call to the adapter itself its channel's token, whatever the caller's is", async () => {
  const bot = await start();
  await bot.deliver(message('T1', 'D1'));
  await bot.adapter.withBotToken('xoxb-given', () => bot.adapter.postMessage('slack:D1:', 'hello'));

  expect(tokens(bot.api)).toEqual(['xoxb-T1']);
});

it('neither stores nor reads a workspace for a bot that has a botToken', async () => {
  const bot = await startBot(slack);
  const reads = vi.spyOn(bot.state, 'getList');
  await bot.say();
  await bot.send('hello');

  expect(reads.mock.calls.flat().join()).not.toContain('workspaces');
});

it('uses the token of a new installation at once', async () => {
  const bot = await start();
  await bot.deliver(message('T1', 'D1'));
  await bot.sendTo('D1');
  await bot.adapter.setInstallation('T1', { ...installation('T1'), botToken: 'xoxb-new' });
  await bot.sendTo('D1');

  expect(tokens(bot.api)).toEqual(['xoxb-T1', 'xoxb-new']);
});

it("uses a chat's own token during another workspace's webhook", async () => {
  const bot = await start({
    setUp: (channel) =>
      channel.intake.use(async (ctx, next) => {
        if (ctx.incoming.threadId === 'slack:D2:') await bot.sendTo('D1');
        await next();
      }),
  });
  await bot.deliver(message('T1', 'D1'));
  await bot.deliver(message('T2', 'D2'));

  expect(tokens(bot.api)).toEqual(['xoxb-T1']);
});

it("uses an organization's token, and names the workspace", async () => {
  const getInstallation = vi.fn(async (id: string) => installation(id));
  const bot = await start({ adapter: { installationProvider: { getInstallation } } });
  const authorizations = [{ enterprise_id: 'E1', team_id: null, is_enterprise_install: true }];
  await bot.deliver(message('T7', 'C7', {}, { authorizations, context_team_id: 'T8' }));
  await bot.deliver(click(1, 'C7', { is_enterprise_install: true, enterprise: { id: 'E1' }, team: { id: 'T7' } }));
  await bot.sendTo('C7');

  expect(bot.api.calls.at(-1)!.body).toMatchObject({ token: 'xoxb-E1', team_id: 'T7', client_context_team_id: 'T8' });
  expect(getInstallation).toHaveBeenLastCalledWith('E1', true);
});

describe('a channel that nobody has written in', () => {
  it('is refused with advice', async () => {
    const bot = await start();

    expect(await failureOf(bot.sendTo('C9'))).toMatchObject({
      retryable: false,
      message: expect.stringContaining("install the app in the chat's workspace"),
    });
  });

  it('takes the token that its caller gives', async () => {
    const bot = await start();
    await bot.adapter.withBotToken('xoxb-given', () => bot.sendTo('C9'));

    expect(tokens(bot.api)).toEqual(['xoxb-given']);
  });

  it('does not get the token of a webhook that is being handled', async () => {
    let failure: unknown;
    const bot = await start({
      setUp: ({ intake }) =>
        intake.use(async (_, next) => {
          failure = await failureOf(bot.sendTo('C9'));
          await next();
        }),
    });
    await bot.deliver(message('T2', 'D2'));

    expect(failure).toMatchObject({ retryable: false });
    expect(tokens(bot.api)).toEqual([]);
  });

  it.each([
    ['a click', () => click(1, 'C9', { team: { id: 'T2' } })],
    ['a command', () => command(1, 'C9', { team_id: 'T2' })],
  ])('is known by %s that no agent takes', async (_, payload) => {
    const bot = await start({ host: createTestHost({ agents: [{ name: 'agent', channels: [chat.on()] }] }) });
    await bot.deliver(payload());
    await bot.sendTo('C9');

    expect(tokens(bot.api)).toEqual(['xoxb-T2']);
  });

  it('is known once the bot has joined it', async () => {
    const bot = await start();
    await bot.deliver(message('T2', 'C9', { type: 'member_joined_channel', user: 'UBOTT2' }));
    await bot.sendTo('C9');

    expect(tokens(bot.api)).toEqual(['xoxb-T2']);
  });

  it('is known once the bot has opened it', async () => {
    const bot = await start();
    bot.api.intercept('conversations.open', () => ({ json: { ok: true, channel: { id: 'D9' } } }));
    await bot.adapter.withBotToken('xoxb-T2', () => bot.adapter.openDM('UADA'), { installationId: 'T2' });
    await bot.sendTo('D9');

    expect(tokens(bot.api)).toEqual(['xoxb-T2']);
  });
});

describe('a send', () => {
  it.each(['get', 'getList'] as const)("waits out a failure of the state's %s", async (method) => {
    const bot = await start();
    await bot.deliver(message('T1', 'D1'));
    vi.spyOn(bot.state, method).mockRejectedValueOnce(DOWN);

    expect(await failureOf(bot.sendTo('D1'))).toMatchObject({ retryable: true, outage: true, mayBeDelivered: false });
  });

  it('fails for good once the installation is deleted', async () => {
    const bot = await start();
    await bot.deliver(message('T1', 'D1'));
    await bot.adapter.deleteInstallation('T1');

    expect(await failureOf(bot.sendTo('D1'))).toMatchObject({ retryable: false });
    expect(bot.api.attempts).toBe(0);
  });
});

describe('a channel that two workspaces share', () => {
  async function startShared() {
    const bot = await start();
    for (const team of ['T1', 'T2']) await bot.deliver(message(team, 'C1'));
    return bot;
  }

  it('has a reply edited by the bot user that posted it', async () => {
    const bot = await start();
    await bot.deliver(message('T1', 'C1'));
    const first = await bot.sendTo('C1');
    await bot.deliver(message('T2', 'C1'));
    await bot.sendTo('C1', { body: 'edited', replaces: first });

    expect(tokens(bot.api, 'chat.update')).toEqual(['xoxb-T1']);
  });

  it.each(['not_in_channel', 'token_revoked'])('is served by the second after %s for the first', async (name) => {
    const bot = await startShared();
    bot.api.intercept('chat.postMessage', ({ body }) => (body.token === 'xoxb-T1' ? refusal(name) : undefined));
    await bot.sendTo('C1');

    expect(tokens(bot.api)).toEqual(['xoxb-T1', 'xoxb-T2']);
  });

  it("is served by the second once the first's installation is deleted", async () => {
    const bot = await startShared();
    await bot.adapter.deleteInstallation('T1');
    await bot.sendTo('C1');

    expect(tokens(bot.api)).toEqual(['xoxb-T2']);
  });

  it('gets no second post after one that may have arrived', async () => {
    const bot = await startShared();
    bot.api.failPosts(refusal('internal_error'));

    expect(await failureOf(bot.sendTo('C1'))).toMatchObject({ mayBeDelivered: true });
    expect(tokens(bot.api)).toEqual(['xoxb-T1']);
  });

  it("skips both of the app's bot users, and no other bot", async () => {
    const bot = await startShared();
    for (const user of ['UBOTT1', 'UBOTT2', 'UOTHER']) {
      await bot.deliver(message('T2', 'C1', { user, bot_id: 'B1', text: user }));
    }

    expect(bot.texts()).toEqual(['hi', 'hi', 'UOTHER']);
  });
});

describe('with no encryption key', () => {
  it('refuses the start, and says how to make one', async () => {
    await expect(start({ adapter: { encryptionKey: undefined } })).rejects.toThrow(/SLACK_ENCRYPTION_KEY.*openssl/);
  });

  it('starts with an installationProvider, and stores no token', async () => {
    const installationProvider = { getInstallation: async (id: string) => installation(id) };
    const bot = await start({ adapter: { encryptionKey: undefined, installationProvider } });
    await bot.deliver(message('T1', 'D1'));
    await bot.sendTo('D1');

    expect(tokens(bot.api)).toEqual(['xoxb-T1']);
    expect(await bot.state.get('slack:installation:T1')).toBeNull();
  });
});

it('uses a token that was stored as plain text, and encrypts it when it is set again', async () => {
  const bot = await start();
  await bot.state.set('slack:installation:T3', installation('T3'));
  await bot.deliver(message('T3', 'D3'));
  await bot.sendTo('D3');
  await bot.adapter.setInstallation('T3', (await bot.adapter.getInstallation('T3'))!);
  await bot.sendTo('D3');

  expect(tokens(bot.api)).toEqual(['xoxb-T3', 'xoxb-T3']);
  expect(JSON.stringify(await bot.state.get('slack:installation:T3'))).not.toContain('xoxb');
});

describe('token rotation', () => {
  it('refuses an install by name, and stores nothing', async () => {
    const bot = await start();
    const rotating = { access_token: 'xoxe.xoxb-T3', refresh_token: 'xoxe-1', expires_in: 43_200 };
    bot.api.intercept('oauth.v2.access', () => ({ json: { ok: true, team: { id: 'T3' }, ...rotating } }));

    await expect(bot.adapter.handleOAuthCallback(new Request(`${bot.api.url}?code=1`))).rejects.toThrow(
      'token rotation',
    );
    expect(await bot.adapter.getInstallation('T3')).toBeNull();
  });

  it('is named when a stored token has expired', async () => {
    const bot = await start();
    await bot.deliver(message('T1', 'D1'));
    bot.api.failPosts(refusal('token_expired'));

    expect(await failureOf(bot.sendTo('D1'))).toMatchObject({
      retryable: false,
      message: expect.stringContaining('token rotation'),
    });
  });
});

describe('an uninstall', () => {
  const UNINSTALLED = { type: 'app_uninstalled' };
  const ending = (event: object, secondsAgo = 0) => ({
    type: 'event_callback',
    team_id: 'T1',
    event_time: Math.floor(Date.now() / 1000) - secondsAgo,
    event,
  });

  it.each([UNINSTALLED, { type: 'tokens_revoked', tokens: { bot: ['UBOTT1'] } }])(
    "deletes that workspace's token on $type",
    async (event) => {
      const bot = await start();
      expect(await bot.deliver(ending(event))).toBe(200);
      expect(await bot.deliver(ending(event))).toBe(200);

      expect(await bot.adapter.getInstallation('T1')).toBeNull();
      expect(await bot.adapter.getInstallation('T2')).toEqual(installation('T2'));
      expect(bot.errors).toEqual([]);
    },
  );

  it("deletes an organization's token", async () => {
    const bot = await start();
    await bot.deliver({
      ...ending(UNINSTALLED),
      authorizations: [{ enterprise_id: 'E1', is_enterprise_install: true }],
    });

    expect(await bot.adapter.getInstallation('E1')).toBeNull();
    expect(await bot.adapter.getInstallation('T1')).toEqual(installation('T1'));
  });

  it("keeps the bot's token when only a person's is revoked", async () => {
    const bot = await start();
    await bot.deliver(ending({ type: 'tokens_revoked', tokens: { oauth: ['UADA'], bot: [] } }));

    expect(await bot.adapter.getInstallation('T1')).toEqual(installation('T1'));
  });

  it('gets a 503 if the token could not be deleted', async () => {
    const bot = await start();
    vi.spyOn(bot.state, 'delete').mockRejectedValueOnce(DOWN);

    expect(await bot.deliver(ending(UNINSTALLED))).toBe(503);
  });

  it.each([
    ['keeps a token that works', undefined, { status: 200, isKept: true }],
    ['deletes a dead token', refusal('account_inactive'), { status: 200, isKept: false }],
    ['is asked for again if Slack cannot tell', refusal('internal_error'), { status: 503, isKept: true }],
  ])('that comes late %s', async (_, answer, expected) => {
    const bot = await start();
    bot.api.intercept('auth.test', () => answer);
    const status = await bot.deliver(ending(UNINSTALLED, 60));

    expect({ status, isKept: (await bot.adapter.getInstallation('T1')) !== null }).toEqual(expected);
  });
});

it("takes Slack's sign-in page for a refused download, and names the scope", async () => {
  const bot = await start();
  bot.api.intercept('file-1', () => ({ headers: { 'content-type': 'text/html' }, bytes: Buffer.from('<html>') }));
  const files = [{ id: 'F1', url_private: 'https://files.slack.invalid/files/file-1' }];
  const { attachments } = bot.adapter.parseMessage({ type: 'message', channel: 'D1', ts: '1.1', files });
  const error = await failureOf(attachments[0]!.fetchData!());

  expect(readError(error as Error)).toEqual({ status: 403, advice: expect.stringContaining('files:read') });
});

describe('with createBot', () => {
  async function startApp(api: StandIn, options: object) {
    const adapter = slack.createAdapter(api, SEVERAL) as SlackAdapter;
    const errors: Error[] = [];
    const bot = createBot({
      adapters: [adapter],
      allowMessage: () => true,
      agent: ({ context }) => context.reply('hello'),
      store: createMemoryStore(),
      onError: (error) => errors.push(error),
      ...options,
    });
    bot.execution.use(loadThread());
    await bot.start();
    onTestFinished(bot.stop);
    const app = slackInstallApp(bot, adapter);
    api.intercept('oauth.v2.access', ({ body: { code: id } }) => ({
      json: { ok: true, access_token: `xoxb-${id}`, bot_user_id: `UBOT${id}`, team: { id } },
    }));
    /** Follows the install link as a browser would. The stand-in takes the code for the workspace's id. */
    async function install(code: string, forged = false) {
      const { headers } = await app.request('/slack/install');
      const state = forged ? 'forged' : new URL(headers.get('location')!).searchParams.get('state');
      const cookie = headers.get('set-cookie')!.split(';')[0]!;
      return (await app.request(`/slack/oauth?code=${code}&state=${state}`, { headers: { cookie } })).status;
    }
    async function deliver(payload: object) {
      await app.request(webhook(`${api.url}/channels/chat/slack`, payload));
      await bot.engine.idle();
    }
    return { bot, app, errors, install, deliver };
  }

  it('installs in two workspaces, answers each, and reaches them after a restart', async () => {
    const [api, path] = [await startStandIn(slack), join(tempFolder(), 'bot.sqlite')];
    const first = await startApp(api, { store: createSqliteStore({ path }) });
    for (const team of ['T1', 'T2']) expect(await first.install(team)).toBe(200);
    for (const n of [1, 2]) await first.deliver(message(`T${n}`, `D${n}`));
    await first.bot.stop();

    const { bot, errors } = await startApp(api, { store: createSqliteStore({ path }) });
    const address = bot.channel.to({ adapter: 'slack', threadId: 'slack:D1:' });
    await bot.engine.trigger({ agent: 'assistant', address, text: 'Write the digest.', key: 'digest' });
    await bot.engine.idle();

    expect(tokens(api)).toEqual(['xoxb-T1', 'xoxb-T2', 'xoxb-T1']);
    expect([...first.errors, ...errors]).toEqual([]);
  });

  it('runs the routes that the docs show', () => {
    const routes = readFileSync('test/platforms/support/slack-install.ts', 'utf8');

    expect(readFileSync('docs/platforms/slack.md', 'utf8')).toContain(routes);
  });

  it('refuses a callback that this browser did not start', async () => {
    const api = await startStandIn(slack);
    const { app, install } = await startApp(api, {});

    expect(await install('T1', true)).toBe(400);
    expect((await app.request('/slack/oauth?code=T1')).status).toBe(400);
    expect(api.calls).toEqual([]);
  });

  it("makes every kind of call with the workspace's token", async () => {
    const api = await startStandIn(richSlack.create().platform);
    api.files.set('file-1', Buffer.from('a,b'));
    const thread = [{ ts: '1.1', user: 'UOTHER', bot_id: 'BOTHER', text: 'Disk full' }];
    api.intercept('conversations.replies', () => ({ json: { ok: true, messages: thread } }));
    const { bot, errors, install, deliver } = await startApp(api, {
      async agent({ context }) {
        await context.typing();
        await context.react('👍');
        await context.reply({ body: '**Looking**', format: 'markdown' });
        await context.edit(await context.reply('word '.repeat(1000)), 'short');
        await context.reply({ body: 'Here', files: [{ name: 'a.csv', data: Buffer.from('a,b') }] });
      },
    });
    for (const team of ['T1', 'T2']) await install(team);
    const files = [{ id: 'F1', name: 'a.csv', size: 3, url_private: 'https://files.slack.com/files/file-1' }];
    await deliver(message('T2', 'C2', { text: '<@UBOTT2> why?', thread_ts: '1.1', files }));
    const gestures = bot.channel.actionsAt(bot.channel.to({ adapter: 'slack', threadId: 'slack:C2:1.1' }))!;
    expect(await gestures.chatName()).toBe('general');
    expect(await gestures.threadMessages('9.9', 5)).toMatchObject([{ fromBot: false }]);
    const posts = api.posts.length;
    // An empty message is refused by a reply from intake.
    await deliver(message('T2', 'D2', { text: '' }));
    await until(() => api.posts.length > posts);

    const calls = api.calls.filter(({ path }) => /^\/api\/(?!oauth)/.test(path));
    expect(new Set(calls.map(({ body }) => body.token))).toEqual(new Set(['xoxb-T2']));
    expect(new Set(calls.map(({ path }) => path.slice('/api/'.length)))).toEqual(
      new Set(
        `users.info conversations.replies conversations.info assistant.threads.setStatus reactions.add chat.postMessage
        chat.update chat.delete files.getUploadURLExternal files.completeUploadExternal`.split(/\s+/),
      ),
    );
    expect(api.calls.find(({ path }) => path === '/files/file-1')!.query.get('authorization')).toBe('Bearer xoxb-T2');
    expect(errors).toMatchObject([{ message: expect.stringContaining('refused') }]);
  });
});
