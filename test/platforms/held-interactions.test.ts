import { describe, expect, it, vi } from 'vitest';
import { approvalButtons } from '../../src/core/approval-buttons.js';
import { questionButtons } from '../../src/core/question.js';
import { COMMANDS, startInteractive } from './support/interactions.js';
import { until, withStoreDown } from './support/waiting.js';

const AWAY = new Error('The store is away.');
const HELD = { message: expect.stringContaining('is held') };

async function start(name: string) {
  const channel = { outageMs: 3_600_000, approvers: () => true };
  const bot = await startInteractive(name, [{ interactions: ['action', 'command'] }], { channel });
  const decided: string[] = [];
  bot.host.decide = async ({ buttonId }) => decided.push(buttonId) > 0;

  /** Delivers once, in an outage that outlasts the webhook. A bot's state is in its store, so both are away. */
  async function inOutage(payload: object) {
    const methods = ['get', 'set', 'setIfNotExists', 'getList', 'appendToList'] as const;
    const spies = [
      vi.spyOn(bot.host, 'dispatch').mockRejectedValue(AWAY),
      vi.spyOn(bot.host, 'decide').mockRejectedValue(AWAY),
      ...methods.map((method) => vi.spyOn(bot.state, method).mockRejectedValue(AWAY)),
    ];
    const answer = bot.act(payload);
    await until(() => spies.slice(0, 2).some(({ mock }) => mock.calls.length > 0) || bot.errors.length > 0);
    await bot.host.clock.advance(60_000);
    for (const spy of spies) spy.mockRestore();
    await bot.host.clock.advance(10_000);
    return answer;
  }
  return { ...bot, decided, inOutage };
}

describe('while the store is away', () => {
  it.each(['slack', 'discord', 'teams', 'gchat'])('a click on %s is held, and makes one run', async (name) => {
    const bot = await start(name);
    const status = await bot.inOutage((await bot.button()).click());

    expect(bot.texts()).toEqual(['pick']);
    expect(bot.errors[0]).toMatchObject(HELD);
    // The platform is not told that something arrived which is only in memory.
    expect(status).toBe(503);
  });

  it.each(['slack', 'discord'])('a command on %s is held, and makes one run', async (name) => {
    const bot = await start(name);
    await bot.inOutage(COMMANDS[name]!(1, 'direct'));

    expect(bot.host.runs).toMatchObject([{ input: { interaction: { name: 'deploy', args: 'api now' } } }]);
  });

  it.each([
    ['an approval', approvalButtons('a1')[0]!.id],
    ['a question', questionButtons('a'.repeat(32), [{ id: 'yes', label: 'Yes' }])[0]!.id],
  ])('a click on Slack that decides %s is held, and then decides', async (_, buttonId) => {
    const bot = await start('slack');
    const click = (await bot.button()).click();
    click.actions[0].action_id = buttonId;
    await bot.inOutage(click);

    expect(bot.decided).toEqual([buttonId]);
  });

  it.each(['teams', 'gchat'])('a message on %s is held too', async (name) => {
    const bot = await start(name);
    await bot.inOutage(bot.event('hello'));

    expect(bot.texts()).toEqual(['hello']);
  });

  it('a Slack message is still left to its redelivery', async () => {
    const bot = await start('slack');

    expect(await withStoreDown(bot, () => bot.say())).toBe(503);
    await bot.host.clock.advance(60_000);
    expect(bot.host.runs).toEqual([]);
  });
});
