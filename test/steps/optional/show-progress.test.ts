import { showProgress } from 'chatlane';
import { createTestAdapter, executionContext, runStep } from 'chatlane/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { lastPrompt, modelThat } from '../../host/support/model.js';
import { KINDS, startBot } from '../../host/support/model-bot.js';
import { until } from '../../host/support/rig.js';
import { describeEachStore } from '../../host/support/stores.js';
import { RICH_PLATFORMS } from '../../platforms/support/rich.js';
import { startStandIn } from '../../platforms/support/stand-in.js';
import { gate } from '../../support/channel.js';

const WRAPPING = KINDS.filter(([kind]) => kind !== 'an agent with stream');
const MIGRATING = '✓ Building the app\n⏳ migrate';

describe('alone', () => {
  /** What the step shows for calls that each take `ms`. */
  async function shown(calls: any[], options?: object) {
    const ctx = executionContext({
      async run({ callTool, clock }) {
        for (const { ms = 0, pauseMs = 0, fails, ...call } of calls) {
          await callTool(call, async () => {
            await clock.advance(ms);
            if (fails) throw new Error('no');
          });
          await clock.advance(pauseMs);
        }
      },
    });
    await runStep(showProgress(options), ctx, () => ctx.runAgent());
    return ctx;
  }

  it('shows nothing for quick tools, however long the model takes', async () => {
    const ctx = await shown([
      { name: 'a', ms: 1000, pauseMs: 60_000 },
      { name: 'b', ms: 1999, pauseMs: 60_000 },
    ]);
    expect(ctx.temporary).toEqual([]);
  });

  it('adds up the time of the tools, and marks how each has ended', async () => {
    const ctx = await shown([
      { name: 'a', title: 'First', ms: 2000, fails: true },
      { name: 'b', ms: 1000 },
      { name: 'c', ms: 1 },
    ]);
    expect(ctx.temporary).toEqual(['✗ First\n⏳ b', '✗ First\n✓ b', '✗ First\n✓ b\n⏳ c', '✗ First\n✓ b\n✓ c']);
  });

  it('lists the latest ten calls', async () => {
    const names = Array.from({ length: 30 }, (_, index) => `t${index}`);
    const { temporary } = await shown(names.map((name) => ({ name, ms: 3000 })));
    expect(temporary.at(-1)!.split('\n')).toEqual(names.slice(-10).map((name) => `✓ ${name}`));
    expect(temporary.at(-2)!.split('\n')).toHaveLength(10);
  });

  it.each([
    ['the input', ({ input }) => `Deploying ${input.to}`, 'Deploying eu'],
    ['nothing', () => undefined, 'Title'],
    ['several lines', () => ' a\r\n✓ b ', 'a ✓ b'],
    ['a long text', () => '😀'.repeat(1e5), `${'😀'.repeat(79)}…`],
  ])('takes a label that gives %s', async (_, label, line) => {
    const ctx = await shown([{ name: 'deploy', title: 'Title', input: { to: 'eu' }, ms: 3000 }], { label });
    expect(ctx.temporary.at(-1)).toBe(`✓ ${line}`);
  });

  it('reports a label that throws, and makes the call', async () => {
    const ctx = await shown([{ name: 'deploy', ms: 3000 }], { label: ({ input }) => input.no.such });
    expect(ctx.temporary.at(-1)).toBe('✓ deploy');
    expect(ctx.reported).toMatchObject([{ message: expect.stringContaining('"label" failed') }]);
  });

  it.each([{ afterMs: -1 }, { label: 'x' }, { after: 1 }])('refuses %j', (options) => {
    expect(() => showProgress(options as never)).toThrow(/showProgress/);
  });
});

/** A bot whose model builds, migrates and deploys. `migrate` waits for the test. */
async function start(toAgent = (settings) => settings, { guarded = false, edit, ...options }: any = {}) {
  const [migrating, migrated] = [gate(), gate()];
  const [inputSchema, trust] = [z.object({}), { guardWhenTainted: false }];
  const tools = {
    build: { title: 'Building the app', inputSchema, trust, execute: () => 'built' },
    migrate: { inputSchema, trust, execute: () => (migrating.open(), migrated.opened) },
    deploy: { inputSchema, trust: { guardWhenTainted: guarded }, execute: () => 'deployed' },
  };
  const steps = ['build', 'migrate', 'deploy'];
  const model = modelThat((text, step) => (text === 'release' && steps[step] ? [[steps[step], {}]] : undefined));
  const rig = await startBot({
    agent: toAgent({ model, tools }),
    edit: (bot) => (bot.execution.use(showProgress()), edit?.(bot)),
    ...options,
  });
  onTestFinished(() => migrated.open());
  return Object.assign(rig, {
    model,
    migrating,
    /** Resolves once the progress is in the chat and on record. */
    async begin() {
      const out = vi.spyOn(rig.bot.channel, 'out');
      await rig.send('release');
      await migrating.opened;
      await rig.clock.advance(3000);
      await until(() => out.mock.settledResults.length > 0 && out.mock.settledResults[0]!.type !== 'incomplete');
    },
    async finish() {
      migrated.open();
      await rig.engine.idle();
    },
  });
}

describe.each(WRAPPING)('%s', (_, toAgent) => {
  describeEachStore((newDatabase) => {
    it('shows the tools while they work, and leaves only the answer', async () => {
      const rig = await start(toAgent, { openStore: newDatabase() });
      await rig.begin();
      const address = (await rig.run()).address;
      const transcript = async () => (await rig.engine.chats.transcript(address)).map(({ text }) => text);
      expect(rig.texts()).toEqual([MIGRATING]);
      expect(await transcript()).toEqual(['release']);
      await rig.finish();
      await rig.say('thanks');

      expect(rig.texts()).toEqual(['Done.', 'Done.']);
      expect(await transcript()).toEqual(['release', 'Done.', 'thanks', 'Done.']);
      expect(JSON.stringify([lastPrompt(rig.model), await rig.run()])).not.toContain('⏳');
      expect(rig.errors).toEqual([]);
    });

    it('deletes it after a restart if the platform was away when the run ended', async () => {
      const rig = await start(toAgent, { openStore: newDatabase() });
      await rig.begin();
      vi.spyOn(rig.adapter as any, 'deleteMessage').mockRejectedValueOnce({ status: 503 });
      await rig.finish();
      expect(rig.texts()).toEqual([MIGRATING, 'Done.']);
      await rig.restart();

      await until(() => rig.texts().length === 1);
      expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
    });
  });

  it.each([
    ['waits for an approval', { guarded: true }, (rig) => rig.finish()],
    ['is stopped', {}, (rig) => rig.say('stop')],
    ['is steered', {}, (rig) => rig.send('no, staging').then(rig.finish)],
    ['is paused', {}, async (rig) => rig.engine.chats.pause((await rig.run()).address).then(rig.finish)],
    ['loses its sender to erasure', {}, (rig) => rig.engine.erase({ adapter: 'test', authorId: 'user-1' })],
    ['times out', { runTimeoutMs: 5000, maxAttempts: 1 }, (rig) => rig.clock.advance(2000)],
  ])('deletes it when the run %s', async (_, options, end) => {
    const rig = await start(toAgent, options);
    await rig.begin();
    const [progress] = rig.adapter.posts;
    expect(progress!.text).toBe(MIGRATING);
    await end(rig);
    await rig.engine.idle();

    await expect.poll(() => rig.adapter.posts).not.toContain(progress);
    expect(rig.texts().join()).not.toMatch(/[✓⏳]/);
  });
});

describe('showTemporary', () => {
  /** A run that lasts until `end`. */
  async function begin(profile = {}) {
    const [adapter, done] = [createTestAdapter(), gate()];
    Object.assign(adapter.chatlaneProfile!, profile);
    let show;
    const rig = await startBot({
      adapters: [adapter],
      agent: { run: () => done.opened },
      edit: (bot) => bot.execution.use((ctx, next) => ((show = ctx.showTemporary), next())),
    });
    onTestFinished(() => done.open());
    await adapter.receive('hi');
    await until(() => show);
    const texts = () => adapter.posts.map(({ text }) => text);
    return { adapter, clock: rig.clock, show, texts, end: () => (done.open(), rig.engine.idle()) };
  }

  it('keeps one message up to date at the pace of the platform', async () => {
    const { show, texts, clock, end } = await begin();
    show('one');
    await until(() => texts()[0] === 'one');
    for (const text of ['two', 'three', ' ']) show(text);
    await clock.advance(999);
    expect(texts()).toEqual(['one']);
    await clock.advance(1);
    await until(() => texts()[0] === 'three');
    expect(() => show(1)).toThrow(/showTemporary/);
    await end();

    expect(texts()).toEqual([]);
  });

  it("leaves half of the platform's rate to answers", async () => {
    const { show, texts, clock } = await begin({ rate: { posts: 99, perMs: 1, chat: { posts: 4, perMs: 60_000 } } });
    for (const text of ['1', '2', '3', '4']) {
      show(text);
      await clock.advance(2000);
    }
    expect(texts()).toEqual(['2']);
    await until(() => clock.advance(10_000).then(() => texts()[0] === '4'));
  });

  it('shows nothing once the run has ended', async () => {
    const { show, texts, clock, end } = await begin();
    await end();
    show('late');
    await clock.advance(5000);

    expect(texts()).toEqual([]);
  });

  it('deletes a post that was under way when the run ended', async () => {
    const { adapter, show, texts, clock, end } = await begin();
    const [post, arrives] = [adapter.postMessage, gate()];
    const posting = vi.spyOn(adapter, 'postMessage').mockImplementation(async (...given) => {
      await arrives.opened;
      return post(...given);
    });
    show('one');
    await until(() => posting.mock.calls.length);
    const ending = end();
    await clock.advance(100);
    arrives.open();
    await ending;

    await until(() => posting.mock.settledResults[0]?.type === 'fulfilled');
    expect(texts()).toEqual([]);
  });
});

it('tries again to delete it while the run waits', async () => {
  const rig = await start(undefined, { guarded: true });
  await rig.begin();
  vi.spyOn(rig.adapter as any, 'deleteMessage').mockRejectedValueOnce({ status: 503 });
  await rig.finish();
  expect(rig.texts()).toContain(MIGRATING);
  await rig.clock.advance(60_000);

  await expect.poll(rig.texts).not.toContain(MIGRATING);
  expect((await rig.run()).status).toBe('waiting');
});

it('does not list a call that a later step holds back', async () => {
  const edit = (bot) =>
    bot.execution.use((ctx, next) => {
      ctx.aroundTool(async (call, next) => (call.name === 'build' ? undefined : next()));
      return next();
    });
  const rig = await start(undefined, { edit });
  await rig.begin();
  expect(rig.texts()).toEqual(['⏳ migrate']);
  await rig.finish();
});

it('answers as usual if the progress cannot be posted', async () => {
  const rig = await start();
  rig.adapter.fail(1, { status: 403 });
  await rig.begin();
  await rig.finish();

  expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
});

it('does not count as a reply, so a run that fails still apologizes', async () => {
  const rig = await start(undefined, { runTimeoutMs: 5000, maxAttempts: 1 });
  await rig.begin();
  await rig.clock.advance(2000);
  await rig.engine.idle();

  expect(rig.texts()).toEqual([expect.stringMatching(/sorry/i)]);
});

it('leaves the message of a run that is at work to that run', async () => {
  const rig = await start(undefined, { runTimeoutMs: 600_000 });
  await rig.begin();
  await rig.clock.advance(120_000);
  await rig.engine.stats();
  expect(rig.texts()).toEqual([MIGRATING]);
  await rig.finish();
});

it('reports once a message that the platform refuses to delete', async () => {
  const rig = await start();
  await rig.begin();
  const remove = vi.spyOn(rig.adapter as any, 'deleteMessage').mockRejectedValue({ status: 403 });
  await rig.finish();
  await rig.clock.advance(120_000);
  await rig.restart();
  await rig.restart();

  expect(remove).toHaveBeenCalledTimes(1);
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('could not be deleted') }]);
  expect((await rig.run()).status).toBe('done');
});

it('gives up after outageMs on a platform that stays away', async () => {
  const rig = await start(undefined, { outageMs: 100_000 });
  await rig.begin();
  vi.spyOn(rig.adapter as any, 'deleteMessage').mockRejectedValue({ status: 503 });
  await rig.finish();
  await rig.clock.advance(60_000);
  expect(rig.errors).toEqual([]);
  await until(() => rig.clock.advance(60_000).then(() => rig.errors.length));

  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('could not be deleted') }]);
});

it('does not let a deletion that hangs hold up the chat', async () => {
  const rig = await start();
  await rig.begin();
  const remove = vi.spyOn(rig.adapter as any, 'deleteMessage').mockReturnValue(new Promise(() => {}));
  const finishing = rig.finish();
  await until(() => remove.mock.calls.length);
  await rig.clock.advance(2000);
  await finishing;

  expect((await rig.run()).status).toBe('done');
});

it('is not posted where a message can only grow', async () => {
  const adapter = createTestAdapter();
  Object.assign(adapter.chatlaneProfile!.edits!, { appendOnly: true });
  const rig = await start(undefined, { adapters: [adapter] });
  await adapter.receive('release');
  await rig.migrating.opened;
  await rig.clock.advance(5000);
  await rig.engine.stats();
  expect(adapter.posts).toEqual([]);
  await rig.finish();
});

describe.each(RICH_PLATFORMS)('$name', (rich) => {
  async function begin() {
    const { platform, chat } = rich.create();
    const api = await startStandIn(platform);
    const adapter = Object.assign(
      platform.createAdapter(api),
      platform.profile && { chatlaneProfile: platform.profile },
    );
    const rig = await start(undefined, { adapters: [adapter] });
    const out = vi.spyOn(rig.bot.channel, 'out');
    const address = rig.bot.channel.to({ adapter: platform.name, threadId: platform.threadId(api) });
    await rig.engine.trigger({ agent: 'assistant', address, text: 'release', key: 'release' });
    await rig.migrating.opened;
    await rig.clock.advance(3000);
    if (rich.can.includes('edit')) await until(() => out.mock.settledResults[0]?.type === 'fulfilled');
    return { rig, chat, texts: () => chat.messages().map(({ text }) => text) };
  }

  it('is shown and deleted if the platform has edits', async () => {
    const { rig, texts } = await begin();
    expect(texts()).toEqual(rich.can.includes('edit') ? [MIGRATING] : []);
    await rig.finish();
    expect({ texts: texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
  });

  it.runIf(rich.can.includes('edit'))('reports nothing if someone has deleted it first', async () => {
    const { rig, chat, texts } = await begin();
    chat.clear();
    await rig.finish();
    expect({ texts: texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
  });
});
