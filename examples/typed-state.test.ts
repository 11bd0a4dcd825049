import { createTestBot, intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { echo } from './default-channel.js';
import { groupsArePaid, loadPlan } from './typed-state.js';

it('answers only a paying user in a group', async () => {
  const bot = createTestBot({ agents: [echo] });
  const planOf = async (userId: string) => (userId === 'ada' ? 'paid' : 'free');
  bot.channel.intake.after('allowMessage', loadPlan(planOf)).after('loadPlan', groupsArePaid());

  await bot.send({ event: 'mention', text: 'free' });
  await bot.send({ event: 'mention', text: 'paid', author: { userId: 'ada' } });

  expect(await bot.replies()).toEqual(['paid']);
});

it("passes on a paying user's mention, with no channel", async () => {
  const ctx = intakeContext({ event: 'mention', state: { plan: 'paid' } });

  expect(await runStep(groupsArePaid(), ctx)).toEqual({ calledNext: true });
});
