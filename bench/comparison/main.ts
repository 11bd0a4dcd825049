import { setTimeout } from 'node:timers/promises';
import { slack } from '../../test/platforms/support/slack.js';
import { telegram } from '../../test/platforms/support/telegram.js';
import { bolt, chatlane, chatSdk, grammy } from './bots.js';
import { createStage, type Stage } from './stage.js';

const count = ({ length }: string[]) => `${length} ${length === 1 ? 'reply' : 'replies'}`;

const scenarios: Record<string, (stage: Stage) => Promise<string>> = {
  async 'The store fails during a delivery'({ bot, deliverWithRetry, replies }) {
    bot.storeIsDown = true;
    const answers = await deliverWithRetry(1, () => (bot.storeIsDown = false));
    return `answered ${answers.join(' then ')}; ${count(await replies())}`;
  },

  async 'A message is delivered twice'({ deliver, replies }) {
    await deliver(1);
    await setTimeout(200);
    await deliver(1, 1);
    return count(await replies());
  },

  async 'Five quick messages, the earlier ones slower to answer'({ bot, deliver, replies }) {
    bot.think = (text) => setTimeout(600 - 100 * Number(text), text);
    // Each after the answer to the one before, which is the order that is kindest to every library.
    for (const id of [1, 2, 3, 4, 5]) await deliver(id).then(() => setTimeout(20));
    return `replies to ${(await replies()).join(', ')}`;
  },

  async 'A reply of 6,000 characters'({ bot, deliver, replies }) {
    bot.think = async () => 'x'.repeat(6000);
    const answer = await deliver(1);
    const { length } = (await replies()).join('');
    return `answered ${answer}; ${length} characters sent; ${bot.sawError ? 'an error' : 'no error'}`;
  },

  async 'The reply gets a 429, with a delay of 1 s'({ api, platform, deliverWithRetry, replies }) {
    api.failPosts(platform.rateLimited(1));
    const answers = await deliverWithRetry(1);
    return `answered ${answers.join(' then ')}; ${count(await replies())}`;
  },

  async 'The reply is <!channel>'({ platform, bot, deliver, replies }) {
    if (platform !== slack) return 'means nothing here';
    bot.think = async () => '<!channel>';
    await deliver(1);
    return `sent as ${(await replies()).join()}`;
  },
};

const bots = [
  ['Telegram, chatlane', telegram, chatlane],
  ['Telegram, Chat SDK', telegram, chatSdk],
  ['Telegram, grammY', telegram, grammy],
  ['Slack, chatlane', slack, chatlane],
  ['Slack, Chat SDK', slack, chatSdk],
  ['Slack, Bolt', slack, bolt],
] as const;

for (const [title, play] of Object.entries(scenarios)) {
  const lines = bots.map(async ([name, platform, startBot]) => {
    const stage = await createStage(platform, startBot);
    return `  ${name.padEnd(22)}${await play(stage).finally(stage.close)}`;
  });
  console.log(`\n${title}\n${(await Promise.all(lines)).join('\n')}`);
}
