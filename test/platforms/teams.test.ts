import { expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { teams } from './support/teams.js';

it('reads mentions and entities as their author saw them', async () => {
  const bot = await startBot(teams);
  await bot.say({ mention: true, text: 'a&nbsp;&lt; b\n' });

  expect(bot.texts()).toEqual(['@helpbot a < b']);
});

it.each([
  [undefined, 0, [/Raise addressMaxChars/]],
  [512, 1, []],
])('with addressMaxChars: %s stores %i of a long conversation id', async (addressMaxChars, runs, errors) => {
  const bot = await startBot(teams, { channel: { addressMaxChars } });
  await bot.say({ raw: { conversation: { id: `a:${'1'.repeat(129)}`, conversationType: 'personal' } } });

  expect(bot.host.runs).toHaveLength(runs);
  expect(bot.errors.map(({ message }) => message)).toEqual(errors.map((error) => expect.stringMatching(error)));
});
