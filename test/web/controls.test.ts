import { chat } from 'chatlane';
import { expect, it } from 'vitest';
import { memoryDatabase } from '../host/support/driver.js';
import { until } from '../host/support/rig.js';
import { describeEachStore } from '../host/support/stores.js';
import { liveText } from '../host/support/stream.js';
import { gate } from '../support/channel.js';
import { startWeb, userMessage } from './support.js';

const cannotRetry = 'That message cannot be tried again from here. Send a new one.';
const aborted = (signal: AbortSignal) => new Promise((resolve) => signal.addEventListener('abort', resolve));
const rewriting = (change: (text: string) => string) => (bot) =>
  bot.intake.before('dispatchWithRetry', function rewrite(ctx, next) {
    ctx.payload.message.text = change(ctx.payload.message.text);
    return next();
  });

describeEachStore((newDatabase) => {
  const start = (options = {}) => startWeb({ store: newDatabase()(), ...options });

  it('resumes the answer that is under way in the place of its loaded half, and otherwise nothing', async () => {
    const live = liveText();
    const site = await start({
      agent: async ({ input, context }) => {
        if (input.message.text === 'two') return context.reply('Second');
        await context.reply('Looking');
        return context.reply(live);
      },
    });
    const client = site.client();
    await client.resumeStream();
    expect(client).toMatchObject({ status: 'ready', messages: [] });
    await site.post('one', 'm1');
    live.write('Half');
    await until(async () => (await site.lines()).length === 3);
    await site.post('two', 'm2');

    client.messages = await site.load();
    const resuming = client.resumeStream();
    await expect.poll(() => client.statuses).toEqual([{ state: 'working' }]);
    expect((await site.ask('/c1/stream', 'bob')).status).toBe(204);
    live.write(' and the rest');
    live.end();
    await resuming;

    expect(client.lines()).toEqual([
      'user: one',
      'assistant: Looking',
      'assistant: Half and the rest | Second',
      'user: two',
    ]);
    expect(client.data).toEqual(['data-reload']);
    expect((await site.ask('/c1/stream', 'ada')).status).toBe(204);
  });

  it('retries a failed run for regenerate(), without its apology or its finished work', async () => {
    let [isBroken, payments] = [true, 0];
    const site = await start({
      maxAttempts: 1,
      async agent({ context }) {
        await context.once('pay', () => ++payments);
        await context.reply('Paid.');
        if (isBroken) throw new Error('secret');
        await context.reply('Sent.');
      },
    });
    const client = site.client();
    await client.sendMessage({ text: 'Hi' });
    expect(client.lines().at(-1)).toMatch(/^assistant: Paid. \| Sorry/);
    expect(await site.status()).toEqual({ state: 'failed' });
    isBroken = false;
    expect(await (await site.post('Hi', client.messages[0]!.id)).text()).not.toContain('Sent.');

    for (const _ of [1, 2]) {
      await client.regenerate();
      expect(client.lines()).toEqual(['user: Hi', 'assistant: Paid. | Sent.']);
    }
    expect({ payments, status: await site.status() }).toEqual({ payments: 1, status: undefined });
    expect(await site.lines()).toHaveLength(4);
  });

  it('refuses to regenerate a run that the owner has dismissed', async () => {
    const site = await start({ maxAttempts: 1, agent: () => Promise.reject(new Error('secret')) });
    const client = site.client();
    await client.sendMessage({ text: 'Hi' });
    await site.bot.engine.runs.cancel((await site.bot.engine.runs.list())[0]!.id);

    await client.regenerate();

    expect(client.error?.message).toBe(cannotRetry);
  });

  it('refuses to regenerate a run whose once was cut off', async () => {
    let payments = 0;
    const site = await start({
      maxAttempts: 1,
      runTimeoutMs: 1000,
      agent: ({ context }) =>
        context.once('pay', async () => {
          payments++;
          await aborted(context.signal);
          throw new Error('secret');
        }),
    });
    const client = site.client();
    const sending = client.sendMessage({ text: 'Hi' });
    await until(() => payments);
    await site.clock.advance(1000);
    await sending;

    await client.regenerate();

    expect({ error: client.error?.message, payments }).toEqual({ error: cannotRetry, payments: 1 });
  });

  it("cancels the user's unfinished runs in that chat, and no others", async () => {
    const slow = gate();
    const site = await start({
      agent: ({ context }) => Promise.race([slow.opened, aborted(context.signal)]).then(() => context.reply('Done')),
    });
    const clients = [site.client(), site.client(), site.client('ada', 'c2'), site.client('bob')];
    const sendings = clients.map((client) => client.sendMessage({ text: 'Hi' }));
    await until(() => clients.every(({ statuses }) => statuses.length));
    const cancel = async () => (await site.ask('?id=c1', 'ada', { method: 'DELETE' })).json();

    expect(await cancel()).toEqual({ cancelled: 2 });
    await Promise.all(sendings.slice(0, 2));
    slow.open();
    await Promise.all(sendings);

    expect(clients.map((client) => client.lines().length)).toEqual([1, 1, 2, 2]);
    expect(await cancel()).toEqual({ cancelled: 0 });
    await clients[0]!.regenerate();
    expect(clients[0]!.status).toBe('ready');
  });

  it('sends buttons, takes a click on one, and no click that is made up or for another chat', async () => {
    const buttons = [{ id: 'size', label: 'Large', value: 'L' }];
    const site = await start({
      agent: {
        channels: [chat.on({ interactions: ['action'] })],
        run: ({ input: { interaction }, context }) =>
          context.reply(interaction ? `Size ${interaction.value}` : { body: 'Which?', buttons }),
      },
    });
    const client = site.client();
    await client.sendMessage({ text: 'Hi' });
    const { messageId } = (client.lastMessage!.parts[1] as any).data;
    const forge = async (data: object, user?: string) => {
      const parts = [{ type: 'data-click', data: { messageId, id: 'size', value: 'L', ...data } }];
      return (await site.postBody(JSON.stringify({ id: 'c1', messages: [{ ...userMessage(''), parts }] }), user))
        .status;
    };

    expect([await forge({ value: 'XL' }), await forge({ id: 'refund' }), await forge({}, 'bob')]).toEqual([
      409, 409, 409,
    ]);
    await client.click('Large');

    expect(client.lines().at(-1)).toBe('assistant: Size L');
    const [, asked, clicked] = await site.load();
    expect(asked!.parts[1]).toEqual({ type: 'data-buttons', data: { messageId, buttons } });
    expect(clicked!.parts).toEqual([{ type: 'data-click', data: { messageId, ...buttons[0] } }]);
  });

  it("streams what follows a click on a question's option", async () => {
    const options = ['Tea', 'Coffee'].map((label) => ({ id: label.toLowerCase(), label }));
    const site = await start({
      agent: async ({ context }) => context.reply(`One ${(await context.ask({ body: 'Which?', options })).option}`),
    });
    const client = site.client();
    await client.sendMessage({ text: 'Hi' });
    expect(client.statuses.at(-1)).toEqual({ state: 'question' });

    await client.click('Coffee');

    expect(client.lines().at(-1)).toBe('assistant: One coffee');
    expect(await site.lines()).toEqual(['user: Hi', 'assistant: Which?\n\nAnswered: Coffee', 'assistant: One coffee']);
    await client.click('Tea');
    expect(client.error?.message).toBe('That button is no longer there.');
  });

  it("shows a slow run's progress and a retry as its status, and keeps neither", async () => {
    const [shown, mended] = [gate(), gate()];
    let attempts = 0;
    const site = await start({
      agent: async ({ context }) => {
        if (++attempts > 1) return mended.opened.then(() => context.reply('Done'));
        await shown.opened;
        throw new Error('secret');
      },
      edit: ({ execution }) =>
        execution.use(function progress(ctx, next) {
          if (ctx.attempt === 1) ctx.showTemporary('⏳ Looking');
          return next();
        }),
    });
    const client = site.client();
    const sending = client.sendMessage({ text: 'Hi' });

    await expect.poll(() => client.statuses.at(-1)).toEqual({ state: 'working', progress: '⏳ Looking' });
    expect(await site.status()).toEqual({ state: 'working', progress: '⏳ Looking' });
    shown.open();
    await expect.poll(() => client.statuses.at(-1)?.state).toBe('retrying');
    mended.open();
    await site.clock.advance(10_000);
    await sending;

    expect(client.statuses.at(-1)).toEqual({ state: 'idle' });
    expect(await site.lines()).toEqual(['user: Hi', 'assistant: Done']);
  });
});

it("resumes a chat of any id, with a run's last message if the page has loaded nothing", async () => {
  const slow = gate();
  const site = await startWeb({
    agent: ({ context }) => context.reply('Looking').then(() => slow.opened.then(() => context.reply('Found'))),
  });
  const id = 'a/b %2F?字';
  const [first, second] = [site.client('ada', id), site.client('ada', id)];
  void first.sendMessage({ text: 'Hi' });
  await until(() => first.messages.length === 2);

  const resuming = second.resumeStream();
  await until(() => second.statuses.length);
  slow.open();
  await resuming;

  expect(second.lines()).toEqual(['assistant: Looking | Found']);
});

it('retries the run that asked when its answer is regenerated', async () => {
  let isBroken = true;
  const site = await startWeb({
    maxAttempts: 1,
    async agent({ context }) {
      const { text } = await context.ask({ body: 'Which?' });
      if (isBroken) throw new Error('secret');
      await context.reply(`One ${text}`);
    },
  });
  const client = site.client();
  for (const text of ['Hi', 'tea']) await client.sendMessage({ text });
  expect(await site.status()).toEqual({ state: 'failed' });
  isBroken = false;

  await client.regenerate();

  expect(client.lines().at(-1)).toBe('assistant: One tea');
});

it('says that a run has failed only until its sender writes again', async () => {
  const site = await startWeb({
    maxAttempts: 1,
    agent: ({ input }) => input.message.text === 'one' && Promise.reject(new Error('secret')),
  });
  for (const text of ['one', 'two']) await site.client().sendMessage({ text });

  expect(await site.status()).toBeUndefined();
});

it('regenerates a click whose run took the buttons away and then failed', async () => {
  let isBroken = true;
  const site = await startWeb({
    maxAttempts: 1,
    channel: { untrusted: false },
    agent: {
      channels: [chat.on({ interactions: ['action'] })],
      async run({ input: { interaction }, context }) {
        if (!interaction) return context.reply({ body: 'Buy?', buttons: [{ id: 'buy', label: 'Buy' }] });
        await context.edit({ channel: 'chat', address: site.address, ids: [interaction.messageId] }, 'Bought.');
        if (isBroken) throw new Error('secret');
        return context.reply('Sent.');
      },
    },
  });
  const client = site.client();
  await client.sendMessage({ text: 'Hi' });
  await client.click('Buy');
  isBroken = false;

  await client.regenerate();

  expect((await site.lines())[1]).toBe('assistant: Bought.');
  expect(client.lines().at(-1)).toMatch(/Sent.$/);
  (client.messages[2]!.parts[0] as any).data.value = 'another';
  await client.regenerate();
  expect(client.error?.message).toBe('That button is no longer there.');
});

it('ends the stream of a run that is cancelled while it waits for a retry', async () => {
  const site = await startWeb({ agent: () => Promise.reject(new Error('secret')) });
  const client = site.client();
  const sending = client.sendMessage({ text: 'Hi' });
  await until(() => client.statuses.at(-1)?.state === 'retrying');

  await site.ask('?id=c1', 'ada', { method: 'DELETE' });
  await sending;

  expect(client.statuses.at(-1)).toEqual({ state: 'idle' });
});

it("resumes nothing of another user's chat that has the same lookup key", async () => {
  const [database, slow] = [memoryDatabase(), gate()];
  const site = await startWeb({
    store: database.openStore(),
    agent: ({ input }) => input.message.text === 'slow' && slow.opened,
  });
  await site.client('bob').sendMessage({ text: 'Hi' });
  await site.post('slow');
  await database.query('UPDATE runs SET chat = (SELECT chat FROM runs WHERE seq = 1)');

  expect((await site.ask('/c1/stream', 'bob')).status).toBe(204);
  slow.open();
});

it('streams nothing of another chat to an approver who clicks', async () => {
  let staffChat = '';
  const site = await startWeb({
    channel: { approvers: ({ message }) => message.author.userId === 'bob', untrusted: false },
    async agent({ context }) {
      await context.channels.findOneOrFail('chat').approve({ body: 'Refund?' }, { address: staffChat });
      await context.reply('For Ada only');
    },
  });
  staffChat = site.bot.channel.to({ adapter: 'web', threadId: site.web.threadId('bob', 'c1') });
  await site.client().sendMessage({ text: 'Hi' });
  const approver = site.client('bob');
  approver.messages = await site.load('bob');

  await approver.click('Approve');

  expect((await site.lines()).at(-1)).toBe('assistant: For Ada only');
  expect(approver.lines().join()).not.toContain('Ada only');
});

it('gives an agent the files that are posted, and regenerates a loaded message that has only files', async () => {
  const site = await startWeb({
    async agent({ input: { message }, context }) {
      const [{ type, name, mimeType, ref }] = message.attachments;
      await context.reply(`${type} ${name} ${mimeType} ${(await context.readFile(ref)).length}`);
    },
  });
  const client = site.client();
  const size = 5 * 2 ** 20;
  const url = `data:image/png;base64,${Buffer.alloc(size, 7).toString('base64')}`;
  const answer = `assistant: image 猫.png image/png ${size}`;

  await client.sendMessage({ files: [{ type: 'file', url, filename: '猫.png', mediaType: 'Image/PNG' }] });
  expect(client.lines().at(-1)).toBe(answer);
  client.messages = await site.load();
  await client.regenerate();

  expect(client.messages[0]!.parts).toEqual([
    { type: 'data-file', data: { name: '猫.png', mimeType: 'image/png', size } },
  ]);
  expect(client.lines()).toEqual(['user: data-file', answer]);
  expect(await site.bot.engine.runs.list()).toHaveLength(1);
});

let count = 0;
it.each([
  ['no step', (text) => text],
  ['a step that redacts', (text) => text.replace(/\d/g, '#')],
  ['a step that adds a count', (text) => `${text} ${++count}`],
])('refuses an edit, and no repetition, behind %s', async (_, change) => {
  const site = await startWeb({ edit: rewriting(change) });
  const client = site.client();
  await client.sendMessage({ text: 'one 1' });
  const [{ id }] = client.messages as any;
  await client.regenerate();
  expect(client.status).toBe('ready');
  client.messages = await site.load();
  await client.regenerate();
  expect(client.status).toBe('ready');

  await client.sendMessage({ text: 'two 2', messageId: id });

  expect(client.error?.message).toBe('A stored message cannot be edited. Send a new one.');
  expect(await site.lines()).toHaveLength(2);
});

it('refuses a stored id with other words, though the page does not call it an edit', async () => {
  const site = await startWeb();
  await (await site.post('one')).text();

  expect((await site.post('two')).status).toBe(409);
});
