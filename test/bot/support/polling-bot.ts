// A Telegram bot for `chatlane start`, which polls a stand-in and keeps everything in chatlane.sqlite.
import { dispatchWithRetry } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { telegram } from '../../platforms/support/telegram.js';

const { API_URL, FOLDER } = process.env;
process.chdir(FOLDER!);

const bot = createBot({
  adapters: [telegram.createAdapter({ url: API_URL } as never, { mode: 'auto' })],
  allowMessage: () => true,
  agent: ({ input, context }) => context.reply(`You said: ${input.message.text}`),
});
// So that a message fails at once in an outage.
bot.intake.replace('dispatchWithRetry', dispatchWithRetry({ delaysMs: [] }));
if (process.env.REFUSE_RUNS) bot.engine.dispatch = () => Promise.reject(new Error('The store is away.'));

export default bot;
