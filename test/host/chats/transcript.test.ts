import { chat, splitText, ValidationError } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { gate } from '../../support/channel.js';
import { describeEachDatabase, memoryDatabase, recordStatements } from '../support/driver.js';
import { agentThat, DAY, source, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { chunks, liveText } from '../support/stream.js';
import { startDesk } from './support.js';

const split = ({ outbound }) => outbound.use(splitText());
const file = { name: 'a.csv', mimeType: 'text/csv', data: Buffer.from('a,b') };

describeEachStore((newDatabase) => {
  it('has both sides in the order in which they were seen, though the clock stands still', async () => {
    const slow = gate();
    const desk = await startDesk(newDatabase(), async (text, { reply }) => {
      if (text === 'one') await slow.opened;
      await reply({ body: `**${text}**`, format: 'markdown', files: [file], buttons: [{ id: 'ok', label: 'OK' }] });
    });
    await desk.send('one');
    await desk.send('two');
    slow.open();
    await desk.say();
    await desk.say('three');
    await desk.restart();

    expect(await desk.lines()).toEqual([
      'person: one',
      'person: two',
      'bot: **one**',
      'bot: **two**',
      'person: three',
      'bot: **three**',
    ]);
    const [asked, answered] = await desk.engine.chats.transcript(desk.address, { limit: 2 });
    const common = {
      id: expect.any(String),
      at: new Date(desk.clock.now()),
      runId: (await desk.engine.runs.list())[2]!.id,
    };
    expect(asked).toStrictEqual({
      ...common,
      from: 'person',
      name: 'Test User',
      text: 'three',
      messageId: expect.any(String),
    });
    expect(answered).toStrictEqual({
      ...common,
      from: 'bot',
      text: '**three**',
      format: 'markdown',
      files: [{ name: 'a.csv', mimeType: 'text/csv', size: 3 }],
      buttons: [{ id: 'ok', label: 'OK' }],
    });
  });

  it('pages back with no gap and no repeat, with a message once for all agents', async () => {
    const agents = ['a', 'b', 'c'].map((name) =>
      agentThat((text, { reply }) => Number(text) % 3 === 0 && reply(`${name} ${text}`), { name }),
    );
    const desk = await startDesk(newDatabase(), undefined, { agents });
    for (let number = 1; number <= 12; number++) await desk.say(`${number}`);
    const whole = await desk.engine.chats.transcript(desk.address);
    expect(whole.filter(({ from }) => from === 'person')).toHaveLength(12);
    expect(whole).toHaveLength(24);

    const paged = fc.asyncProperty(fc.integer({ min: 1, max: 9 }), async (limit) => {
      const read: typeof whole = [];
      for (let page; page?.length !== 0; read.unshift(...page)) {
        page = await desk.engine.chats.transcript(desk.address, { limit, after: read[0]?.id });
        expect(page).toHaveLength(Math.min(limit, whole.length - read.length));
      }
      expect(read).toEqual(whole);
    });
    await fc.assert(paged, { seed: 22, numRuns: 6, examples: [[1], [2]] });
  });

  it('has an edited message once, whichever run edits it', async () => {
    let receipt;
    const desk = await startDesk(
      newDatabase(),
      async (text, { reply, edit }) => {
        receipt = text === 'go' ? await edit(await reply('Counting'), 'Twelve') : await edit(receipt, 'Thirteen');
      },
      { channel: { untrusted: false } },
    );
    await desk.say('go');
    expect(await desk.lines()).toEqual(['person: go', 'bot: Twelve']);
    await desk.say('again');

    expect(await desk.lines()).toEqual(['person: go', 'bot: Thirteen', 'person: again']);
  });

  it.each(['is cancelled', 'breaks'])('has a stream that %s as far as it got', async (ending) => {
    const body = liveText();
    const desk = await startDesk(newDatabase(), (_, { reply }) => reply(body), { maxAttempts: 1 });
    await desk.send('refund?');
    body.write('You will get');
    await until(async () => (await desk.lines()).length === 2);
    body.write(' it all back');
    await until(() => desk.clock.advance(500).then(() => desk.texts()[0]!.endsWith('back')));
    body.write(', never shown');
    if (ending === 'breaks') body.destroy(new Error('Broken.'));
    else await desk.engine.runs.cancel((await desk.engine.runs.list())[0]!.id);
    await desk.say();

    expect(await desk.lines()).toEqual(['person: refund?', `bot: ${desk.texts()[0]}`]);
    expect(desk.texts()).toEqual(['You will get it all back']);
  });

  it('loses a stream whose final text a step drops', async () => {
    const body = liveText();
    const desk = await startDesk(newDatabase(), (_, { reply }) => reply(body), {
      edit: ({ outbound }) => outbound.use((ctx, next) => (ctx.partial ? next() : undefined)),
    });
    await desk.send();
    body.write('So far');
    await until(async () => (await desk.lines()).length === 2);
    body.end();
    await desk.say();

    expect(await desk.lines()).toEqual(['person: hello']);
  });

  it("has what another chat's run sent there, and no trigger's text", async () => {
    const desk = await startDesk(newDatabase(), (text, context) =>
      source(context).emit(`About ${text}`, { address: desk.addressOf('staff') }),
    );
    await desk.engine.trigger({ agent: 'agent', address: desk.address, text: 'the digest', key: 'k' });
    await desk.say();

    expect(await desk.lines()).toEqual([]);
    expect(await desk.lines(desk.addressOf('staff'))).toEqual(['bot: About the digest']);
  });

  it('lasts as long as its runs', async () => {
    const desk = await startDesk(newDatabase());
    await desk.say('old');
    await desk.engine.stop();
    await desk.clock.advance(15 * DAY);
    await desk.engine.start();
    await until(async () => (await desk.engine.runs.list()).length === 0);
    await desk.say('new');

    expect(await desk.lines()).toEqual(['person: new', 'bot: Re: new']);
  });
});

const start = (...rest: [Parameters<typeof startDesk>[1]?, Parameters<typeof startDesk>[2]?]) => {
  const store = createMemoryStore();
  return startDesk(() => store, ...rest);
};

it.each([
  ['plain', { body: `${'x'.repeat(5000)}\n \n${'y z '.repeat(1500)}.` }],
  ['Markdown', { body: `\`\`\`js\n${'a = 1;\n'.repeat(900)}\`\`\``, format: 'markdown' as const }],
])('has a long %s text whole, which the timeline cuts', async (_, content) => {
  const desk = await start((_, { reply }) => reply(content), { edit: split });
  await desk.say('go');
  const { timeline } = (await desk.engine.runs.get((await desk.engine.runs.list())[0]!.id))!;

  expect(desk.texts().length).toBeGreaterThan(1);
  expect(await desk.lines()).toEqual(['person: go', `bot: ${content.body}`]);
  expect(timeline.at(-1)).toMatchObject({ type: 'send', text: `${content.body.slice(0, 2000)}…` });
});

const hide = (text: string) => text.replaceAll('4111', '####');
const inMessage = (ctx, next) => ((ctx.message.body = hide(ctx.message.body)), next());

it.each([
  ['the message', (outbound) => outbound.use(inMessage)],
  ['the text', (outbound) => outbound.after('render', (ctx, next) => ((ctx.text = hide(ctx.text)), next()))],
  ['a copy', (outbound) => outbound.use((ctx) => ctx.send({ ...ctx.message, body: hide(ctx.message.body) }))],
])('has a text, as does the timeline, after a step has redacted %s', async (_, redact) => {
  for (const [body, splitsFirst] of [
    ['Card 4111', true],
    [`Card 4111 ${'x '.repeat(3000)}4111`, true],
    [`Card 4111 ${'x '.repeat(3000)}4111`, false],
  ] as const) {
    const edit = ({ outbound }) =>
      splitsFirst ? redact(outbound.use(splitText())) : redact(outbound).before('render', splitText());
    const desk = await start((_, { reply }) => reply(body), { edit });
    await desk.say('go');
    const run = await desk.engine.runs.get((await desk.engine.runs.list())[0]!.id);

    expect((await desk.lines())[1]!.replace(/\s+/g, ' ')).toBe(`bot: ${hide(body)}`);
    expect(JSON.stringify(run)).toContain('Card ####');
    expect(JSON.stringify(run)).not.toContain('4111');
  }
});

it('keeps the redacted text for the timeline of a replay, where the first timeline was lost', async () => {
  const { openStore, query } = memoryDatabase();
  let failures = 1;
  const desk = await startDesk(
    openStore,
    async (_, { reply }) => {
      await reply('Card 4111');
      if (failures-- > 0) throw new Error('Again.');
    },
    { edit: ({ outbound }) => outbound.use(inMessage) },
  );
  await desk.send();
  await desk.backingOff(1);
  await query('UPDATE runs SET timeline = NULL');
  await desk.advance(1000);
  const { timeline } = (await desk.engine.runs.get((await desk.engine.runs.list())[0]!.id))!;

  expect(timeline).toMatchObject([{ type: 'attempt', number: 2 }, { text: 'Card ####' }]);
});

it('reads on past any number of runs with no entry, but no further than its page needs', async () => {
  const store = createMemoryStore();
  const desk = await startDesk(
    () => store,
    (text, { reply }) => text.startsWith('say') && reply(text),
  );
  const trigger = (text: string, key = text) =>
    desk.engine.trigger({ agent: 'agent', address: desk.address, text, key });
  await desk.say('first');
  for (let number = 0; number < 1000; number++) await trigger('quiet', `${number}`);
  await trigger('say it');
  await desk.say();
  expect(await desk.lines()).toEqual(['person: first', 'bot: say it']);

  const reads = recordStatements(/request.* FROM runs/);
  expect(await desk.engine.chats.transcript(desk.address, { limit: 1 })).toMatchObject([{ text: 'say it' }]);
  expect(reads.map(({ rows }) => rows.length)).toEqual([10]);
});

it.each([
  ['staff', ['bot: Edited'], 'done'],
  ['other', ['bot: Approved words'], 'failed'],
])('lets a tainted run edit what it sent to %s only if that needed no approval', async (chat, lines, status) => {
  const desk = await start(
    async (_, context) =>
      context.edit(await source(context).send('Approved words', { address: desk.addressOf(chat) }), 'Edited'),
    { channel: { defaultAddress: { adapter: 'test', threadId: 'test:staff' } } },
  );
  await desk.say('go');
  if (chat === 'other') await desk.decide('approve');

  expect(await desk.lines(desk.addressOf(chat))).toEqual(lines);
  expect(await desk.statuses()).toEqual([status]);
});

it('has no change that a step made after the post was prepared', async () => {
  const desk = await start(undefined, {
    edit: ({ outbound }) => outbound.after('prepare', (ctx, next) => ((ctx.text = 'too late'), next())),
  });
  await desk.say('go');

  expect(await desk.lines()).toEqual(['person: go', 'bot: Re: go']);
});

it('has the parts that arrived, and all once a retry has sent the rest', async () => {
  const [first, second] = ['a'.repeat(4000), 'b'.repeat(4000)];
  let failures = 1;
  const desk = await start((_, { reply }) => reply(`${first} ${second}`), {
    edit: ({ outbound }) =>
      outbound
        .use(splitText())
        .use((ctx, next) =>
          ctx.message.body === second && failures-- > 0 ? Promise.reject(new Error('Down.')) : next(),
        ),
  });
  await desk.send('go');
  await desk.backingOff(1);
  expect(await desk.lines()).toEqual(['person: go', `bot: ${first}`]);
  await desk.advance(1000);

  expect(await desk.lines()).toEqual(['person: go', `bot: ${first} ${second}`]);
});

it('has nothing that failed, was dropped, or was sent outside a run', async () => {
  const desk = await start(undefined, {
    maxAttempts: 1,
    edit: ({ outbound }) => outbound.use((ctx, next) => (ctx.message.body.includes('drop') ? undefined : next())),
  });
  await desk.say('drop');
  desk.adapter.fail();
  await desk.say('fail');
  await desk.channel.out({ kind: 'message', key: 'k', body: 'Outside' }, desk.address);

  expect(await desk.lines()).toEqual(['person: drop', 'person: fail']);
});

it('has both versions where an edit is posted as a new message', async () => {
  const desk = await start(async (_, { reply, edit }) => edit(await reply('One'), 'Two'), {
    channel: { platform: { prepare: () => async () => {} } },
  });
  await desk.say('go');

  expect(await desk.lines()).toEqual(['person: go', 'bot: One', 'bot: Two']);
});

it("has a person's edit in the place of their message, and a click as such", async () => {
  const desk = await start(() => {}, {
    agent: { channels: [chat.on({ interactions: ['edit', 'action', 'reaction'] })] },
  });
  await desk.say({ id: 'm', text: 'teh' }, 'next', { id: 'm', text: 'the', interaction: { type: 'edit' } });
  await desk.say({ interaction: { type: 'action', id: 'yes' } });
  await desk.say({ interaction: { type: 'reaction', emoji: '👍', added: true, messageId: 'post-1' } });

  expect(await desk.lines()).toEqual(['person: the', 'person: next', 'person: yes']);
  expect((await desk.engine.chats.transcript(desk.address)).at(-1)!.interaction).toEqual({ type: 'action', id: 'yes' });
});

it("has an approval's notice once, as it was last edited", async () => {
  const desk = await start((_, context) => source(context).approve({ body: 'May I?' }), {
    channel: { approvers: () => true },
  });
  await desk.say('go');
  expect((await desk.engine.chats.transcript(desk.address))[1]).toMatchObject({
    buttons: [{ label: 'Approve' }, { label: 'Deny' }],
  });
  await desk.decide('deny');

  const [, notice, ...rest] = await desk.engine.chats.transcript(desk.address);
  expect({ text: notice!.text, buttons: notice!.buttons, rest }).toEqual({
    text: desk.texts()[0],
    buttons: undefined,
    rest: [],
  });
  expect(notice!.text).toContain('Denied by the owner');
});

it.each([
  ['no address', 'telegram:1', {}, /no chat address\. Make one/],
  ['a wrong after', undefined, { after: 'x' }, /"after": expected an entry's id/],
  ['a limit of 0', undefined, { limit: 0 }, /"limit"/],
])('refuses %s', async (_, address, page, message) => {
  const desk = await start();
  const reading = desk.engine.chats.transcript(address ?? desk.address, page);

  await expect(reading).rejects.toThrow(ValidationError);
  await expect(reading).rejects.toThrow(message);
});

describeEachDatabase((newDatabase) => {
  it.each([
    ['a reply', ({ reply }) => reply('Card 4111')],
    ['a stream', ({ reply }) => reply(chunks('Card ', '4111'))],
    ['an edit', async ({ reply, edit }) => edit(await reply('Card 4111?'), 'Card 4111')],
    ['a reply in a once', ({ reply, once }) => once('tell', () => reply('Card 4111'))],
  ])('keeps nothing of %s from before its redaction, once the run is done', async (_, act) => {
    const { openStore, dump } = newDatabase();
    let failures = 1;
    const desk = await startDesk(
      openStore,
      async (_, context) => {
        await act(context);
        if (failures-- > 0) throw new Error('Again.');
      },
      { agent: { conversation: false }, edit: ({ outbound }) => outbound.use(inMessage) },
    );
    await desk.send();
    await desk.backingOff(1);
    await desk.advance(1000);

    expect(await desk.lines()).toEqual(['person: hello', 'bot: Card ####']);
    expect((await dump()).filter((row) => row.includes('Card 4111'))).toEqual([]);
  });
});
