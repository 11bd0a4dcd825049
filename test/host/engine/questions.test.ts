import { askUser } from 'chatlane/engine';
import { describe, expect, it } from 'vitest';
import { lastPrompt, modelThat, toolResults } from '../support/model.js';
import { KINDS, startBot } from '../support/model-bot.js';
import { describeEachStore } from '../support/stores.js';

const REGIONS = [
  { id: 'eu', label: 'Europe' },
  { id: 'us', label: 'America' },
];

/** Clicks a button of the latest post that has it. The rest overrides what the click says. */
async function click(rig, label: string, { author = undefined, threadId = undefined, ...data } = {} as any) {
  const post = rig.adapter.posts.findLast(({ buttons }) => buttons?.some((button) => button.label === label));
  const { id } = post.buttons.find((button) => button.label === label);
  const interaction = { type: 'action', id, messageId: rig.adapter.idOf(post), ...data };
  await rig.say({ author, threadId: threadId ?? post.threadId, interaction });
}

const endings = async (rig) => (await rig.engine.runs.list()).map(({ status, skipped }) => skipped ?? status);

describeEachStore((newDatabase) => {
  it('fills in a form of three questions by text, click and number, with a restart at each', async () => {
    const histories: unknown[] = [];
    async function run({ input, context }) {
      if (input.message.text !== 'sign up') return void histories.push(context.history);
      const name = await context.ask({ body: 'Name?' });
      const home = await context.ask({ body: 'Home?', options: REGIONS });
      const backup = await context.once('backup', () => context.ask({ body: 'Backup?', options: REGIONS }));
      await context.reply(JSON.stringify([name, home, backup]));
    }
    const rig = await startBot({ agent: { run }, openStore: newDatabase() });
    await rig.say('sign up');
    expect(await rig.engine.approvals.list()).toEqual([]);
    await rig.restart();
    await rig.say('Ada');
    await rig.restart();
    await click(rig, 'Europe');
    await rig.restart();
    await rig.say('2', 'thanks');

    const result = JSON.stringify([{ text: 'Ada' }, { text: 'Europe', option: 'eu' }, { text: '2', option: 'us' }]);
    expect(rig.adapter.posts).toEqual(
      ['Name?', 'Home?\n\nAnswered: Europe', 'Backup?\n\nAnswered: America', result].map((text) => ({
        threadId: 'test:direct',
        text,
      })),
    );
    expect(await endings(rig)).toEqual(['done', 'answered', 'answered', 'done']);
    expect((histories[0] as any[]).map(({ role, content }) => `${role}: ${content}`)).toEqual([
      'user: sign up',
      'assistant: Name?',
      'user: Ada',
      'assistant: Home?\n\n1. Europe\n2. America',
      'user: Europe',
      'assistant: Backup?\n\n1. Europe\n2. America',
      'user: 2',
      `assistant: ${result}`,
    ]);
    expect(await rig.engine.approvals.history()).toEqual([]);
    expect(rig.errors).toEqual([]);
  });

  describe.each(KINDS.filter(([kind]) => kind !== 'an agent with stream'))('%s', (_, toAgent) => {
    it.each([
      ['a click', (rig) => click(rig, 'staging'), { text: 'staging', option: 'staging' }],
      ['a number', (rig) => rig.say('2.'), { text: '2.', option: 'production' }],
      ['other words', (rig) => rig.say('neither'), { text: 'neither' }],
    ])('gets %s as the result of askUser, after a restart', async (_, answer, value) => {
      const input = { question: 'Where?', options: ['staging', ' ', 'Staging', 'production'] };
      const model = modelThat((_, step) => (step === 0 ? [['askUser', input]] : undefined));
      const rig = await startBot({
        agent: toAgent({ model, tools: { askUser: askUser() } }),
        openStore: newDatabase(),
      });
      await rig.say('deploy');
      expect(rig.adapter.posts).toMatchObject([
        { text: 'Where?', buttons: [{ label: 'staging' }, { label: 'production' }] },
      ]);
      await rig.restart();
      await answer(rig);

      expect(toolResults(lastPrompt(model))).toEqual([{ type: 'json', value }]);
      expect(model.doGenerateCalls).toHaveLength(2);
      expect(rig.texts()).toEqual([expect.stringContaining('Answered'), 'Done.']);
      expect(rig.errors).toEqual([]);
    });
  });
});
