import { ChatError, showTyping, splitText } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { executionContext, runStep } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { gate } from '../../support/channel.js';
import { beforeStatements } from '../support/driver.js';
import { agentThat, source, startRig, until } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describeEachStore, describePostgres } from '../support/stores.js';
import { chunks, liveText } from '../support/stream.js';
import { playOut } from '../support/time.js';

const conversations = { authorize: () => true };
const split = ({ outbound }) => outbound.use(splitText());
const parts = (...letters: string[]) => letters.map((letter) => letter.repeat(4096));
const file = { name: 'a.csv', data: Buffer.from('a,b'), mimeType: 'text/csv' };
const buttons = [{ id: 'ok', label: 'OK' }];

/** Runs each function as one attempt, with a restart in between. All but the last then fail. */
async function attempts(openStore, runs: ((context: any, rig: any) => unknown)[], options = {}) {
  let made = 0;
  const agent = agentThat(async (_, context) => {
    await runs[made++]!(context, rig);
    if (made < runs.length) throw new Error('down');
  });
  const rig = await startRig(openStore, { agents: [agent], edit: split, ...options });
  await rig.send();
  for (let failed = 1; failed < runs.length; failed++) {
    await rig.backingOff(failed);
    await rig.engine.stop();
    await rig.clock.advance(60_000);
    await rig.engine.start();
  }
  await rig.engine.idle();
  return rig;
}

describePostgres('Postgres', (newSchema) => {
  it('ends with the last version of a reply when the store is slow to record an earlier one', async () => {
    const [options, body, held, released] = [newSchema(), liveText(), gate(), gate()];
    const rig = await startRig(() => createPostgresStore(options), {
      agents: [agentThat((_, { reply }) => reply(body))],
    });
    const address = rig.channel.to({ adapter: 'test', threadId: 'test:direct' });
    const stored = async () => (await rig.engine.chats.transcript(address))[1]?.text;
    beforeStatements(/^INSERT INTO messages/, ({ values }) => {
      const text = JSON.stringify(values);
      return text.includes('One two') && !text.includes('three') ? (held.open(), released.opened) : undefined;
    });
    await rig.send();
    body.write('One');
    await until(async () => (await stored()) === 'One');
    body.write(' two');
    await until(() => rig.clock.advance(1000).then(() => rig.texts()[0] === 'One two'));
    await held.opened;
    body.end(' three');
    // These reads give a later write the time to overtake, if it may.
    for (let reads = 0; reads < 30; reads++) await stored();
    released.open();
    await rig.engine.idle();
    await rig.restart();

    expect(rig.texts()).toEqual(['One two three']);
    expect(await stored()).toBe('One two three');
  });
});

describeEachStore((newDatabase) => {
  it.each([
    ['other words', [['Sorry'], ['The answer']]],
    ['the first words again', [['a'], ['b'], ['a']]],
    ['more parts', [['short'], parts('a', 'b', 'c')]],
    ['fewer parts', [parts('a', 'b', 'c'), parts('a', 'x')]],
  ])('shows what the last attempt said, when that is %s', async (_, versions) => {
    const rig = await attempts(
      newDatabase(),
      versions.map(
        (texts) =>
          ({ reply }) =>
            reply(texts.join('')),
      ),
    );

    expect([rig.texts(), rig.errors]).toEqual([versions.at(-1), []]);
  });

  it('takes up the half of a stream that broke off', async () => {
    const rig = await attempts(newDatabase(), [
      ({ reply }, rig) => {
        const body = liveText();
        body.write('Half of');
        void until(() => rig.texts().length > 0).then(() => body.destroy(new Error('cut')));
        return reply(body);
      },
      ({ reply }) => reply(chunks('All ', 'of it')),
    ]);

    expect(rig.texts()).toEqual(['All of it']);
  });

  it('keeps an edit through a replay, and makes it again if the reply before it has changed', async () => {
    const receipts = new Set<string>();
    const twice =
      (first: string) =>
      async ({ reply, edit }, rig) => {
        receipts.add((await edit(await reply(first), parts('a', 'b').join(''))).ids.join());
        // The same parts, unless the reply's change has deleted one.
        expect(receipts.size).toBe(first === 'Working' ? 1 : 2);
        expect(rig.texts()).toEqual(parts('a', 'b'));
      };
    const rig = await attempts(newDatabase(), [twice('Working'), twice('Working'), twice('Still working')]);

    expect([await rig.statuses(), rig.texts()]).toEqual([['done'], parts('a', 'b')]);
  });

  it('repeats neither a file nor its text', async () => {
    const send = ({ reply }) => reply({ body: 'Here', files: [file, { ...file, name: 'b.csv' }] });
    const rig = await attempts(newDatabase(), [
      (context, { adapter }) => {
        vi.spyOn(adapter, 'postMessage').mockRejectedValueOnce(new Error('down'));
        return send(context).catch(() => {});
      },
      send,
      ({ reply }) => reply({ body: 'Here they are', files: [file] }),
    ]);

    expect(rig.adapter.posts.map(({ text, file }) => file?.name ?? text)).toEqual(['a.csv', 'b.csv', 'Here they are']);
  });
});

describe('a stream', () => {
  async function start(options = {}) {
    const body = liveText();
    const seen: [string, boolean, boolean][] = [];
    const agent = agentThat(
      (text, { reply, history }) =>
        reply(text === 'hello' ? { body, buttons: options['buttons'] } : `${history.at(-1)!.content as string}!`),
      {
        conversation: true,
      },
    );
    const rig = await startRig(createMemoryStore, {
      agents: [agent],
      conversations,
      channel: options['channel'],
      edit(channel) {
        channel.outbound.use(({ message, partial }, next) => {
          seen.push([message.body, Boolean(partial), Boolean(message.replaces)]);
          return next();
        });
        (options['edit'] ?? split)(channel);
      },
    });
    await rig.send();
    const write = async (text: string, ms = 0) => {
      body.write(text);
      for (const wait of [0, 0, ms, 0]) await rig.clock.advance(wait);
      return rig.texts();
    };
    const end = async () => {
      body.end();
      await rig.engine.idle();
      return rig.texts();
    };
    return { rig, seen, write, end };
  }

  it('posts at the first words, edits at a pace, and is remembered whole', async () => {
    const { rig, seen, write, end } = await start();

    expect([await write(' '), await write('One'), await write(' two', 999)]).toEqual([[], [' One'], [' One']]);
    expect([await write(' three', 1), await write('.'), await end()]).toEqual([
      [' One two three'],
      [' One two three'],
      [' One two three.'],
    ]);
    expect(seen).toEqual([
      [' One', true, false],
      [' One two three', true, true],
      [' One two three.', false, true],
    ]);
    await rig.say('again');
    expect(rig.texts().at(-1)).toBe(' One two three.!');
  });

  it('runs on into a new message, and puts its buttons there at the end', async () => {
    const { rig, write, end } = await start({ buttons });
    await write('a'.repeat(4000));
    await write(` ${'b'.repeat(200)}`, 1000);
    expect(rig.adapter.posts.map(({ text, buttons }) => [text.length, buttons])).toEqual([
      [4000, undefined],
      [200, undefined],
    ]);
    await end();

    expect(rig.adapter.posts.map((post) => post.buttons)).toEqual([undefined, buttons]);
  });

  it('says that its earlier text stays when it outgrows maxParts', async () => {
    const { rig, write, end } = await start({ edit: ({ outbound }) => outbound.use(splitText({ maxParts: 2 })) });
    await write(parts('a', 'b').join(''));
    await write('c', 1000);

    expect(await end()).toEqual(parts('a', 'b'));
    expect(rig.errors.map(({ message, cause }) => `${message} ${String(cause)}`)).toEqual([
      expect.stringMatching(/more than 2 parts.*the chat keeps the text that was posted before/),
    ]);
  });

  it('loses nothing by an update that fails, and waits as it is told', async () => {
    const { rig, write, end } = await start();
    await write('One');
    rig.adapter.fail(1, new ChatError('chat_request', 'Too many.', { retryable: true, retryAfterMs: 5000 }));

    expect([await write(' two', 1000), await write(' three', 4999), await write('', 1)]).toEqual([
      ['One'],
      ['One'],
      ['One two three'],
    ]);
    expect([await end(), rig.errors]).toEqual([['One two three'], []]);
  });

  it('posts its final text anew if its message was deleted', async () => {
    const { rig, write, end } = await start();
    await write('One');
    rig.adapter.posts.length = 0;
    await write(' two', 1000);

    expect(await end()).toEqual(['One two']);
  });

  it.each([
    [
      'platform.prepare',
      (own) => ({
        channel: {
          platform: {
            prepare:
              ({ text }) =>
              async () =>
                own.push(text),
          },
        },
      }),
    ],
    [
      'ctx.post',
      (own) => ({
        edit: ({ outbound }) =>
          outbound.after('prepare', (ctx, next) => ((ctx.post = async () => own.push(ctx.text)), next())),
      }),
    ],
  ])('gives %s only its final text', async (_, options) => {
    const own: string[] = [];
    const { write, end } = await start(options(own));
    await write('One');
    await write(' two', 1000);

    expect([await end(), own]).toEqual([[], ['One two']]);
  });

  it('stays one message behind a step that makes a new one of each', async () => {
    const edit = ({ outbound }) =>
      outbound.use(({ send, message: { key, body } }) => send({ kind: 'message', key, body }));
    const { write, end } = await start({ edit });
    await write('One');
    await write(' two', 1000);

    expect(await end()).toEqual(['One two']);
  });
});

describe('channel.send', () => {
  const inSections = ({ outbound }) =>
    outbound.use(async ({ message, send }) => {
      for (const [index, body] of message.body.split('|').entries())
        await send({ ...message, key: `${message.key}#${index}`, body });
    });

  it('uses files, buttons and replaced messages once, however a step copies them', async () => {
    const { channel, adapter, texts } = await startRig(createMemoryStore, { agents: [], edit: inSections });
    const address = channel.to({ adapter: 'test', threadId: 'test:direct' });
    const receipt = await channel.send({ kind: 'message', key: '1', body: 'a|b|c', files: [file], buttons }, address);
    expect(adapter.posts).toMatchObject([{ file }, { text: 'a', buttons }, { text: 'b' }, { text: 'c' }]);
    expect(adapter.posts.filter((post) => post.buttons)).toHaveLength(1);

    const edited = await channel.send({
      kind: 'message',
      key: '2',
      body: 'x|y',
      replaces: JSON.parse(JSON.stringify(receipt)),
    });
    expect([texts(), edited]).toEqual([['', 'x', 'y'], { channel: 'chat', address, ids: receipt.ids.slice(0, 2) }]);
    const elsewhere = channel.to({ adapter: 'test', threadId: 'test:other' });
    await expect(channel.send({ kind: 'message', key: '3', body: 'z', replaces: edited }, elsewhere)).rejects.toThrow(
      'another chat',
    );
  });

  it('gives platform.prepare plain text, and refuses what it would drop', async () => {
    const own: string[] = [];
    const platform = {
      prepare:
        ({ text }) =>
        async () =>
          own.push(text),
    };
    const { channel } = await startRig(createMemoryStore, { agents: [], channel: { platform } });
    const send = (more) =>
      channel.out(
        { kind: 'message', key: 'k', body: '**a** [b](https://example.com)', ...more },
        channel.to({ adapter: 'test', threadId: 'test:direct' }),
      );
    await send({ format: 'markdown', buttons: [{ url: 'https://example.org', label: 'c' }] });

    expect(own).toEqual(['a b (https://example.com)\n\nc: https://example.org']);
    await expect(send({ files: [file] })).rejects.toThrow('cannot send files');
    await expect(send({ buttons })).rejects.toThrow('cannot send buttons');
  });
});

describe('trust', () => {
  it.each([
    [true, 'theirs', 'failed'],
    [false, 'mine', 'done'],
  ])("lets a run edit another's message only if it is trusted (untrusted: %s)", async (untrusted, shown, status) => {
    let receipt;
    const agent = agentThat(async (text, { reply, edit }) => {
      if (text === 'theirs') receipt = await reply(text);
      else await edit(receipt, text);
    });
    const rig = await startRig(createMemoryStore, { agents: [agent], channel: { untrusted } });
    await rig.say('theirs', 'mine');

    expect([rig.texts(), await rig.statuses()]).toEqual([[shown], ['done', status]]);
  });

  it("refuses an edit of another run's reply once a step has tainted a trusted run", async () => {
    let receipt;
    const agent = agentThat(async (text, { reply, edit }) => {
      if (text === 'theirs') receipt = await reply(text);
      else await edit(receipt, text);
    });
    const rig = await startStacked(createMemoryStore, { agents: [agent], channel: { untrusted: false } }, (execution) =>
      execution.use(async function readWeb(ctx, next) {
        ctx.addTaint('web');
        await next();
      }),
    );
    await rig.say('theirs', 'mine');

    expect(rig.texts()).toEqual(['theirs']);
    expect((await rig.engine.runs.list())[1]!.error).toContain('a tainted run can edit only what it has sent itself');
  });

  it('refuses an edit of a message that the owner has approved for another chat', async () => {
    const agent = agentThat(async (_, context) => {
      const address = rig.channel.to({ adapter: 'test', threadId: 'test:elsewhere' });
      await context.edit(await source(context).send('approved', { address }), 'changed');
    });
    const rig = await startRig(createMemoryStore, { agents: [agent] });
    await rig.say('hello');
    await rig.decide('approve');

    expect(rig.texts().at(-1)).toBe('approved');
    expect((await rig.engine.runs.list())[0]!.error).toContain('needed no approval for');
  });

  it("touches no other message for ids that are added to the run's own receipt", async () => {
    const ids: string[] = [];
    const agent = agentThat(async (text, { reply, edit }) => {
      const receipt = await reply(text);
      ids.push(...receipt.ids);
      await edit({ ...receipt, ids }, `${text}!`);
    });
    const rig = await startRig(createMemoryStore, { agents: [agent] });
    await rig.say('theirs', 'mine');

    expect(rig.texts()).toEqual(['theirs!', 'mine!']);
  });

  it.each([
    ['a,b', 'done', 3],
    ['secret', 'failed', 1],
  ])(
    'holds a stream and a file for another chat, and sends only the file that the owner saw (%s)',
    async (later, status, posts) => {
      const contents = ['a,b', later];
      const agent = agentThat((_, context) => {
        const address = rig.channel.to({ adapter: 'test', threadId: 'test:elsewhere' });
        return source(context).emit(
          { body: chunks('The ', 'list'), files: [{ ...file, data: Buffer.from(contents.shift()!) }] },
          { address },
        );
      });
      const rig = await startRig(createMemoryStore, { agents: [agent] });
      await rig.say('hello');
      expect(await rig.engine.approvals.list()).toMatchObject([
        { arguments: { body: 'The list', files: [{ name: 'a.csv', size: 3 }] } },
      ]);
      await rig.decide('approve');

      expect([await rig.statuses(), rig.adapter.posts.length]).toEqual([[status], posts]);
    },
  );
});

it('remembers a reply as it was edited', async () => {
  const agent = agentThat(
    async (_, { reply, edit, history }) =>
      edit(await reply('Working'), `[${history.map(({ content }) => content as string).join()}]`),
    { conversation: true },
  );
  const rig = await startRig(createMemoryStore, { agents: [agent], conversations });
  await rig.say('a', 'b');

  expect(rig.texts()).toEqual(['[]', '[a,[]]']);
});

it('reacts once, and fails no run for a reaction that is refused', async () => {
  const store = createMemoryStore();
  const rig = await attempts(
    () => store,
    [
      ({ react }) => react('👀'),
      async ({ react }, { adapter }) => {
        await react('👀');
        vi.spyOn(adapter.reactions, 'push').mockImplementationOnce(() => JSON.parse(''));
        await react('✅');
      },
    ],
  );

  expect([...rig.adapter.reactions]).toEqual([{ messageId: 'message-1', emoji: '👀' }]);
  expect([await rig.statuses(), rig.errors.length]).toEqual([['done'], 1]);
});

it('shows typing from the first second until the run ends', async () => {
  const ctx = executionContext();
  const counts: number[] = [];
  await runStep(showTyping(), ctx, async () => {
    for (const ms of [999, 1, 8000]) counts.push(await ctx.clock.advance(ms).then(() => ctx.gestures.length));
  });

  expect([counts, ctx.clock.pending]).toEqual([[0, 1, 3], 0]);
});

describe('a part that an edit no longer needs', () => {
  async function shorten(status: number) {
    const run = vi.fn(async (_, { reply, edit }) => edit(await reply(parts('a', 'b').join('')), 'short'));
    const rig = await startRig(createMemoryStore, { agents: [agentThat(run)], edit: split });
    vi.spyOn(rig.adapter as any, 'deleteMessage').mockRejectedValueOnce(Object.assign(new Error('no'), { status }));
    await rig.send();
    await playOut(rig);
    return { texts: rig.texts(), runs: run.mock.calls.length, errors: rig.errors.map(({ message }) => message) };
  }

  it.each([400, 403, 501])('is edited to an ellipsis if the platform answers its deletion with %i', async (status) => {
    expect(await shorten(status)).toEqual({
      texts: ['short', '…'],
      runs: 1,
      errors: [expect.stringContaining('could not be deleted, and now shows "…"')],
    });
  });

  it('is deleted once an outage is over', async () => {
    expect(await shorten(503)).toEqual({ texts: ['short'], runs: 1, errors: [] });
  });
});

it('leaves a message as it was when a step drops its edit, and remembers that text', async () => {
  const histories: unknown[] = [];
  const agent = agentThat(
    async (_, { reply, edit, history }) =>
      histories.push(history.at(-1)?.content, await edit(await reply('kind'), 'rude')),
    { conversation: true },
  );
  const edit = ({ outbound }) => outbound.use(({ message }, next) => (message.body === 'rude' ? undefined : next()));
  const rig = await startRig(createMemoryStore, { agents: [agent], conversations, edit });
  await rig.say('one', 'two');

  expect(rig.texts()).toEqual(['kind', 'kind']);
  expect(histories[2]).toBe('kind');
});
