import { createBot } from 'chatlane/bot';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Platform } from '../../platforms/support/platform.js';
import { startStandIn } from '../../platforms/support/stand-in.js';
import { twilio } from '../../platforms/support/twilio.js';
import { whatsapp } from '../../platforms/support/whatsapp.js';
import { describeEachDatabase, failStatements, type TestDatabase } from '../support/driver.js';

const FILE = { name: 'label.pdf', mimeType: 'application/pdf', data: Buffer.from('%PDF') };
const REPORTS = {
  whatsapp: (id: string) => ({
    entry: [{ changes: [{ field: 'messages', value: { statuses: [{ id, status: 'failed' }] } }] }],
  }),
  twilio: (MessageSid: string) => ({ MessageSid, MessageStatus: 'undelivered', ErrorCode: '30007' }),
};

/** A bot on the real adapter. It answers `long` in two parts, and an intake step answers `help` so. */
async function start(platform: Platform, { openStore }: TestDatabase) {
  const { name, maxChars, sendsForms } = platform;
  const long = `${'a'.repeat(maxChars - 9)}\n\n${'b'.repeat(99)}`;
  const [ids, errors] = [[] as string[], [] as Error[]];
  const hooks = { beforeAnswer: async (_id: string): Promise<unknown> => undefined };
  const api = await startStandIn(platform);
  api.intercept('/media', () => ({ json: { id: 'media-1' } }));
  api.intercept('/99/messages', ({ body }) => body.document && { json: { messages: [{ id: 'wamid.file' }] } });
  const adapter: any = platform.createAdapter(api);
  const method = name === 'whatsapp' ? 'sendSingleTextMessage' : 'postMessage';
  const post = adapter[method].bind(adapter);
  adapter[method] = async (...given) => {
    const posted = await post(...given);
    ids.push(posted.id);
    await hooks.beforeAnswer(posted.id);
    return posted;
  };
  const bot = createBot({
    adapters: [adapter],
    allowMessage: () => true,
    agent: ({ input, context }) =>
      context.reply({ long, file: { body: 'Short.', files: [FILE] } }[input.message.text] ?? 'Short.'),
    store: openStore(),
    onError: (error) => errors.push(error),
  });
  bot.execution.remove('showTyping');
  bot.intake.after('allowMessage', async function help({ channel, incoming }, next) {
    if (incoming.message.text !== 'help') return next();
    await channel.out({ kind: 'message', key: 'help', body: long }, channel.to(incoming));
  });
  await bot.start();
  onTestFinished(() => bot.stop());

  async function deliver(payload: any) {
    const body = sendsForms ? String(new URLSearchParams(payload)) : JSON.stringify(payload);
    const type = sendsForms ? 'application/x-www-form-urlencoded' : 'application/json';
    const headers = { 'content-type': type, ...platform.sign(body, { forged: false, attempt: 0, url: api.url }) };
    return (await bot.channel.in!({ request: new Request(api.url, { method: 'POST', headers, body }), subpath: name }))
      .status;
  }
  const address = bot.channel.to({ adapter: name, threadId: platform.threadId(api) });
  return {
    ids,
    errors,
    hooks,
    report: (id: string | undefined) => deliver(REPORTS[name](id)),
    async say(text: string) {
      await deliver(platform.event({ id: ids.length + 1, text, from: 'person', chat: 'direct' }, api));
      await bot.engine.idle();
    },
    /** For each of the bot's entries, whether it is marked. */
    marks: async () =>
      (await bot.engine.chats.transcript(address)).flatMap(({ from, undelivered }) =>
        from === 'bot' ? (undelivered ?? false) : [],
      ),
  };
}

describeEachDatabase((newDatabase) => {
  it('marks a reply whose file did not arrive', async () => {
    const bot = await start(whatsapp, newDatabase());
    await bot.say('file');
    expect(await bot.marks()).toEqual([false]);
    await bot.report('wamid.file');

    expect(await bot.marks()).toEqual([true]);
  });

  describe.each([whatsapp, twilio])('$name', (platform) => {
    it("marks a reply, a later part of one, and a step's send, and no other", async () => {
      const bot = await start(platform, newDatabase());
      for (const text of ['short', 'long', 'help', 'long']) await bot.say(text);
      expect(await bot.marks()).toEqual([false, false, false, false]);

      for (const id of [bot.ids[0], bot.ids[2], bot.ids[2], bot.ids[4], 'unknown'])
        expect(await bot.report(id)).toBe(200);

      expect(bot.ids).toHaveLength(7);
      expect(await bot.marks()).toEqual([true, true, true, false]);
    });
  });

  it('marks a reply whose report comes before the answer to its post', async () => {
    const bot = await start(whatsapp, newDatabase());
    bot.hooks.beforeAnswer = bot.report;
    await bot.say('short');

    expect(await bot.marks()).toEqual([true]);
  });

  it('asks for a report again that it could not store', async () => {
    const bot = await start(whatsapp, newDatabase());
    await bot.say('short');
    const mend = failStatements(/^INSERT INTO messages \(position/);

    expect(await bot.report(bot.ids[0])).toBe(503);
    expect(bot.errors.at(-1)?.message).toMatch(/could not be marked in its transcript/);
    mend();
    expect(await bot.report(bot.ids[0])).toBe(200);
    expect(await bot.marks()).toEqual([true]);
  });
});
