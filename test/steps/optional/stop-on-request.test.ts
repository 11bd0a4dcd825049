import { chat, stopOnRequest } from 'chatlane';
import { createMemoryStore, defineAgent, Engine } from 'chatlane/engine';
import { describe, expect, it, onTestFinished } from 'vitest';
import { failStatements } from '../../host/support/driver.js';
import { agentThat, startRig, until } from '../../host/support/rig.js';
import { describeEachStore } from '../../host/support/stores.js';
import { liveText } from '../../host/support/stream.js';
import { RICH_PLATFORMS, startRich } from '../../platforms/support/rich.js';

/** Its agent works for ever at "go", and echoes any other text. */
async function start(openStore = createMemoryStore, { words, edit }: { words?: string[]; edit?: any } = {}) {
  const rig = await startRig(openStore, {
    agents: [agentThat((text, context) => (text === 'go' ? new Promise(() => {}) : context.reply(`re: ${text}`)))],
    edit(channel) {
      channel.intake.after('allowMessage', stopOnRequest({ words }));
      edit?.(channel);
    },
  });
  const unfinished = async () => (await rig.engine.runs.list()).filter(({ status }) => status !== 'done');
  onTestFinished(async () => {
    for (const { id } of await unfinished()) await rig.engine.runs.cancel(id).catch(() => {});
  });
  return { ...rig, unfinished };
}

describeEachStore((newDatabase) => {
  it("cancels the sender's runs in all of a chat's threads, and no others", async () => {
    const rig = await start(newDatabase());
    const go = (threadId: string, userId = 'user-1') =>
      rig.send({ text: 'go', event: 'mention', threadId, author: { userId } });
    for (const thread of ['test:group:1', 'test:group:1', 'test:group:2', 'test:group-2']) await go(thread);
    await go('test:group:1', 'another');
    await rig.engine.trigger({
      agent: 'agent',
      address: rig.channel.to({ adapter: 'test', threadId: 'test:group:2' }),
      text: 'go',
      key: 'key',
    });
    await rig.send({ text: 'stop', event: 'message', threadId: 'test:group:3' });
    await until(async () => (await rig.unfinished()).length <= 3 && rig.texts().length > 0);

    const skipped = (await rig.engine.runs.list()).map((run) => run.skipped);
    expect(skipped).toEqual(['cancelled', 'cancelled', 'cancelled', undefined, undefined, undefined]);
    expect(rig.adapter.posts).toEqual([{ threadId: 'test:group:3', text: 'Stopped.' }]);
  });

  it('acts once for a message, whether or not it found anything', async () => {
    const rig = await start(newDatabase());
    const [idle, hit] = [
      { id: 'idle', text: 'stop' },
      { id: 'hit', text: 'stop' },
    ];
    await rig.say(idle);
    await rig.send('go');
    await Promise.all([rig.send(hit), rig.send(hit)]);
    await rig.engine.idle();
    await rig.send('go');
    expect([await rig.send(idle), await rig.send(hit)]).toEqual([200, 200]);
    await rig.send({ text: 'hi', threadId: 'test:direct-2' });
    await until(() => rig.texts().includes('re: hi'));

    expect(rig.texts()).toEqual(['re: stop', 'Stopped.', 're: hi']);
    const skipped = (await rig.engine.runs.list()).map((run) => run.skipped);
    expect(skipped).toEqual([undefined, 'cancelled', undefined, undefined]);
  });
});

it.each([
  'STOP',
  ' Stop!\r\n',
  '/stop',
  '/stop@my_bot',
  '@bot stop',
  'stop, @bot.',
  '<@U1> stop',
  '「ｓｔｏｐ」。',
  '¡stop!',
  '\u200Fstop؟',
  'СТОП…',
  '@bot停止',
  '@помощник стоп',
  'İPTAL',
  'hör  AUF',
])('takes %j', async (text) => {
  const rig = await start(undefined, { words: ['stop', 'стоп', '停止', 'iptal', 'Hör auf'] });
  await rig.say('go', text);

  expect(await rig.engine.runs.list()).toMatchObject([{ skipped: 'cancelled' }]);
});

it.each(["don't stop", 'stop it', 'stops', '@stop', 's top'])('leaves %j alone', async (text) => {
  const rig = await start();
  for (const said of ['go', text]) await rig.send(said);

  expect(await rig.unfinished()).toHaveLength(2);
});

it.each([
  ['its thread', 'test:direct'],
  ['another thread', 'test:direct:2'],
])('does not overtake a message that is still being stored in %s', async (_, threadId) => {
  let release: (() => void) | undefined;
  const rig = await start(undefined, {
    edit: ({ intake }) =>
      intake.before('dispatchWithRetry', async function slow(ctx, next) {
        if (ctx.payload.message.text === 'go') await new Promise<void>((resolve) => (release = resolve));
        await next();
      }),
  });
  const go = rig.send('go');
  await until(() => release);
  const stop = rig.send({ text: 'stop', threadId });
  await rig.say({ text: 'hi', threadId: 'test:direct-2' });
  release!();
  await Promise.all([go, stop]);
  await rig.engine.idle();

  expect((await rig.engine.runs.list()).map(({ skipped }) => skipped)).toEqual([undefined, 'cancelled']);
});

it('answers 503 while the store is away, and acts on the redelivery', async () => {
  const rig = await start();
  await rig.send('go');
  const mend = failStatements(/./);
  expect(await rig.send({ id: 'stop', text: 'stop' })).toBe(503);
  mend();
  await rig.say({ id: 'stop', text: 'stop' });

  expect(await rig.engine.runs.list()).toMatchObject([{ skipped: 'cancelled' }]);
});

it('refuses words that nothing could match', () => {
  for (const words of [[], ['!!']]) expect(() => stopOnRequest({ words })).toThrow('words');
});

describe.each(RICH_PLATFORMS)('$name', (rich) => {
  it.each([true, false])('ends a stream where it stands (with a mention: %s)', async (mention) => {
    const bot = await startRich(rich, { setUp: ({ intake }) => intake.after('allowMessage', stopOnRequest()) });
    await bot.channel.stop();
    const body = liveText();
    const agents = [defineAgent({ name: 'agent', channels: [chat.on()], run: ({ context }) => context.reply(body) })];
    const { clock } = bot.host;
    const onError = (error: Error) => bot.errors.push(error);
    const engine = new Engine({ store: createMemoryStore(), agents, channels: [bot.channel], clock, onError });
    await engine.start();
    onTestFinished(() => engine.stop());
    const where = bot.platform.lacks.includes('group') ? 'direct' : 'group';
    await bot.say({ chat: where, mention: true });
    body.write('So far');
    const streams = bot.channel.actionsAt((await engine.runs.list())[0]!.address)!.editEveryMs !== undefined;
    if (streams) await until(() => bot.shown().length > 0);
    body.write(' and more');
    await bot.say({ chat: where, mention, text: 'Stop!' });
    await until(() => bot.shown().includes('Stopped.'));
    await engine.idle();
    body.end(' and the rest');
    await clock.advance(60_000);
    await engine.stop();

    expect(bot.shown()).toEqual(streams ? ['So far', 'Stopped.'] : ['Stopped.']);
    expect([await engine.runs.list(), bot.errors]).toMatchObject([[{ skipped: 'cancelled' }], []]);
  });
});
