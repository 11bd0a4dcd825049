import { mergeBursts, resetOnRequest } from 'chatlane';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { lastPrompt, modelThat, userTexts } from '../../host/support/model.js';
import { startBot } from '../../host/support/model-bot.js';
import { until } from '../../host/support/rig.js';
import { gate } from '../../support/channel.js';

const UNFINISHED = expect.stringContaining('Ask me to go on');

/** Steers `release` with these messages. One that is `slow` waits in a step until the test says so. */
async function steered(later: string[], edit?: (bot) => unknown) {
  const [building, built, holding, held] = [gate(), gate(), gate(), gate()];
  const plain = { inputSchema: z.object({}), trust: { guardWhenTainted: false } };
  const tools = {
    build: { ...plain, execute: () => (building.open(), built.opened.then(() => 'built')) },
    deploy: { ...plain, execute: () => 'deployed' },
  };
  const model = modelThat((text, step) =>
    text === 'release' && step < 2 ? [[step === 0 ? 'build' : 'deploy', {}]] : undefined,
  );
  const rig = await startBot({
    agent: { model, tools },
    edit(bot) {
      bot.execution.use(resetOnRequest({ text: 'Forgotten.' })).use(async function own(ctx, next) {
        const { text } = ctx.input.message;
        if (text === '/help') return ctx.reply('Help.').then(() => {});
        if (text === 'slow') await (holding.open(), held.opened);
        if (text === 'spam') ctx.skipped = 'spam';
        await next();
      });
      edit?.(bot);
    },
  });
  await rig.send('release');
  await building.opened;
  for (const text of later) await rig.send(text);
  built.open();
  if (later.includes('slow')) await holding.opened;
  else await rig.engine.idle();
  return Object.assign(rig, { held, shown: () => userTexts(lastPrompt(model)) });
}

it('tells the sender and the owner once if the correction is skipped, and goes on when asked', async () => {
  const rig = await steered(['spam']);
  await rig.say('spam', 'go on');

  expect(rig.texts()).toEqual([UNFINISHED, 'Done.']);
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('unfinished') }]);
  expect(rig.shown()).toEqual(['release', expect.stringContaining('go on with both'), 'spam', 'spam', 'go on']);
});

it.each([
  [['spam', 'no'], ['Done.']],
  [['spam', 'spam'], [UNFINISHED]],
  [['/help'], ['Help.', UNFINISHED]],
  [['/new'], ['Forgotten.']],
])('after %j, says %j', async (later, texts) => {
  expect((await steered(later)).texts()).toEqual(texts);
});

it('follows a burst to its last message', async () => {
  const rig = await steered(['no,', 'spam'], ({ execution }) => {
    const merge = mergeBursts();
    execution.use((ctx, next) => (ctx.input.message.text === 'no,' ? merge(ctx, next) : next()), 'merge');
  });

  expect((await rig.engine.runs.list()).map(({ skipped }) => skipped)).toEqual(['steered', 'merged', 'spam']);
  expect(rig.texts()).toEqual([UNFINISHED]);
});

it('says nothing in a pause, and goes on with both after it', async () => {
  const rig = await steered(['slow']);
  const { address } = await rig.run();
  await rig.engine.chats.pause(address);
  rig.held.open();
  await until(async () => (await rig.run(1)).skipped === 'paused');
  await rig.engine.chats.resume(address);
  await rig.engine.idle();

  expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
  expect(rig.shown()).toContainEqual(expect.stringContaining('go on with both'));
});

it('tells the model not to go on with a request whose correction was stopped', async () => {
  const rig = await steered(['slow']);
  await rig.send('stop');
  rig.held.open();
  await rig.say('spam', 'hello');

  expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Stopped.', 'Done.'], errors: [] });
  expect(rig.shown().slice(2)).toEqual([expect.stringContaining('was cancelled'), 'spam', 'hello']);
});
