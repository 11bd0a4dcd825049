// A bot that streams its answers, in a process for the stage to kill.
import { listen } from '../support/listen.js';
import { streamedAnswer } from './answer.js';
import { type BotName, bots, type Place } from './bots.js';

const { name, ...place }: Place & { name: BotName } = JSON.parse(process.argv[2]!);
const { platform, start } = bots[name];
const { listener } = await start({
  ...place,
  platform,
  store() {},
  think: async () => streamedAnswer(),
  sendFailed(error) {
    throw error;
  },
});
process.on('disconnect', () => process.exit());
process.send!((await listen(listener)).url);
