import { describe, expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { slack } from './support/slack.js';
import { telegram } from './support/telegram.js';

const failBad = (channel) =>
  channel.intake.use(async function failBad(ctx, next) {
    await new Promise(setImmediate);
    if (ctx.payload.message.text === 'bad') throw new Error('No luck.');
    await next();
  });

describe.each([
  [slack, 'processEventPayload'],
  [telegram, 'processUpdate'],
])('webhooks at the same time, on $0.name', (platform, handOver) => {
  it('are each answered for their own message', async () => {
    const bot = await startBot(platform, { setUp: failBad });

    expect(await Promise.all([bot.say('good'), bot.say('bad'), bot.say('fine')])).toEqual([200, 503, 200]);
  });

  it("lose no message if the adapter stops passing the webhook's options on", async () => {
    const bot = await startBot(platform, { setUp: failBad });
    const original = bot.adapter[handOver].bind(bot.adapter);
    bot.adapter[handOver] = (payload) => original(payload);

    expect((await Promise.all([bot.say('good'), bot.say('bad')]))[1]).toBe(503);
    expect(await bot.say('fine')).toBe(200);
    expect(bot.texts()).toEqual(['good', 'fine']);
  });

  it("are not failed by another adapter's message that came in none", async () => {
    const bot = await startBot(platform);
    const other = await startBot(platform, { setUp: failBad });
    const handle = bot.adapter.handleWebhook.bind(bot.adapter);
    bot.adapter.handleWebhook = (request, options) => {
      void other.adapter[handOver](other.event('bad'));
      return handle(request, options);
    };

    expect(await bot.say('good')).toBe(200);
  });

  it("take nothing that comes of a GET, even after its answer and during another's", async () => {
    const bot = await startBot(platform, { channel: { challenges: [platform.name] } });
    const handle = bot.adapter.handleWebhook.bind(bot.adapter);
    let answered;
    const afterAnswer = new Promise((resolve) => (answered = resolve));
    let handedOver;
    bot.adapter.handleWebhook = async (request, options) => {
      if (request.method === 'POST') return handedOver.then(() => handle(request, options));
      handedOver = afterAnswer.then(() => bot.adapter[handOver](bot.event('unsigned')));
      return new Response();
    };
    await bot.channel.in!({ request: new Request(bot.api.url), subpath: platform.name });
    const signed = bot.say('signed');
    setImmediate(() => answered());

    expect(await signed).toBe(200);
    expect(bot.texts()).toEqual(['signed']);
  });
});
