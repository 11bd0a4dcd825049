import { randomUUID } from 'node:crypto';
import { createSupportAgent } from '../support-bot/agent.js';
import { createBot } from '../support-bot/bot.js';
import { botSettings, readSettings } from '../support-bot/settings.js';
import { sampleOrders } from '../support-bot/shop.js';
import { heading, row } from './print.js';
import { createScriptedModel } from './scripted-model.js';
import { traceSteps } from './trace.js';

/** Runs the story's bot on Telegram itself, until Ctrl-C. */
export async function runLive(): Promise<void> {
  const madeUpToken = randomUUID();
  const settings = readSettings(botSettings, { OWNER_TOKEN: madeUpToken }, process.env);
  const { app, channel } = createBot(createSupportAgent(createScriptedModel(), sampleOrders()), settings);

  traceSteps(channel, row);
  channel.intake.before('trace', function showMessage({ payload: { message } }, next) {
    heading('A message');
    row('from', `user ${message.author.id}`, 'cyan');
    row('text', message.text, 'cyan');
    return next();
  });
  channel.outbound.before('trace', async function showReply(ctx, next) {
    await next();
    row('Bot', ctx.text ?? '', 'green');
  });
  await app.start();

  heading('The support bot is on Telegram. Ask it "Where is order 1042?", then for a refund.');
  row('model', 'scripted; examples/support-bot/app.ts takes a real one');
  row('store', 'chatlane.sqlite');
  row('owner', `${settings.PUBLIC_URL ?? app.url}/approvals`);
  row('token', settings.OWNER_TOKEN === madeUpToken ? madeUpToken : 'the value of OWNER_TOKEN');
  row('stop', 'Ctrl-C');
}
