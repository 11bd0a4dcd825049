import { simulateStreamingMiddleware, wrapLanguageModel } from 'ai';
import { acceptAttachments, compose, includeQuotes, transcribeVoice, when } from 'chatlane';
import { createMemoryStore, Engine } from 'chatlane/engine';
import { executionContext, runStep } from 'chatlane/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { lastPrompt, modelThat, userTexts } from '../../host/support/model.js';
import { KINDS, startBot } from '../../host/support/model-bot.js';
import { agentThat, source, until } from '../../host/support/rig.js';
import { describeEachStore } from '../../host/support/stores.js';
import { startBot as startChannel } from '../../platforms/support/bot.js';
import { telegram } from '../../platforms/support/telegram.js';
import { whatsapp } from '../../platforms/support/whatsapp.js';

/** A recording's bytes are its words. */
const readWords = ({ data }) => Buffer.from(data).toString();
const audio = (words: string) => ({ type: 'audio' as const, mimeType: 'audio/ogg', data: Buffer.from(words) });
const voice = (words: string, more = {}) => ({ text: '', attachments: [audio(words)], ...more });
const promptOf = (ctx) => JSON.parse(ctx.prompt.content);

async function run(options: object, transcribe: (voice: any) => any = readWords) {
  const ctx = executionContext(options);
  expect(await runStep(transcribeVoice(transcribe), ctx)).toEqual({ calledNext: true });
  return ctx;
}

it('makes the words the prompt and the text', async () => {
  const transcribe = vi.fn(readWords);
  const ctx = await run(voice(' Two teas. '), transcribe);

  expect(transcribe.mock.calls).toEqual([
    [{ data: Buffer.from(' Two teas. '), mimeType: 'audio/ogg', signal: ctx.signal }],
  ]);
  expect(ctx.prompt).toEqual({ role: 'user', content: 'Two teas.' });
  expect(ctx.input.message).toMatchObject({ text: 'Two teas.', attachments: [{ type: 'audio' }] });
});

it('keeps the speaker, the caption and the other files, and takes each recording in order', async () => {
  const photo = { type: 'image', data: Buffer.from('photo') };
  const attachments = [audio('one'), photo, { ...audio('two'), type: 'file' }];
  const ctx = await run({ text: 'Listen:', event: 'mention', attachments });

  expect(promptOf(ctx)).toMatchObject({
    from: { id: 'user-1' },
    text: 'Listen:\n\none\n\ntwo',
    attachments: [{ type: 'image' }],
  });
  expect(ctx.prompt.files).toMatchObject([{ type: 'image' }]);
});

it('leaves a message with no recording alone', async () => {
  const options = { attachments: [{ type: 'video' as const, data: Buffer.from('film') }], text: 'Look' };
  const { input, prompt } = executionContext(options);

  expect(await run(options)).toMatchObject({ input, prompt });
});

it.each([
  ['is silent', () => ' ', 'No words', 0],
  ['fails for good', () => Promise.reject(new Error('down')), 'could not be transcribed', 1],
  ['gives no text', () => ({ text: 'one' }), 'could not be transcribed', 1],
])('tells the model of a recording that %s', async (_, transcribe, note, reports) => {
  const ctx = await run(voice('one', { text: 'Listen:' }), transcribe);

  expect(promptOf(ctx)).toMatchObject({ text: 'Listen:', attachments: [{ note: expect.stringContaining(note) }] });
  expect(ctx.reported).toHaveLength(reports);
});

it('records no failure once the attempt is over', async () => {
  const ctx = executionContext({ ...voice('one'), signal: AbortSignal.abort(new Error('over')) });

  await expect(
    runStep(
      transcribeVoice(({ signal }) => Promise.reject(signal.reason)),
      ctx,
    ),
  ).rejects.toThrow('over');
  expect(ctx.reported).toEqual([]);
});

it('adds the words to a prompt that an earlier step has rewritten', async () => {
  const ctx = executionContext(voice('one'));
  ctx.prompt.content = 'Be brief.';
  await runStep(transcribeVoice(readWords), ctx);

  expect(ctx.prompt.content).toMatchObject([{ text: 'Be brief.' }, { text: 'one' }]);
});

it('refuses anything but a function', () => {
  expect(() => transcribeVoice({} as never)).toThrow(/^transcribeVoice: .*expected function/);
});

const adding = (transcribe) => (bot) =>
  bot.execution.use(
    when(() => true, compose([transcribeVoice(transcribe)])),
    'voice',
  );

it.each(KINDS)('gives %s the words and no word of a file, then and later', async (_, kind) => {
  const model = modelThat(() => undefined);
  const rig = await startBot({
    agent: kind({ model: wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() }) }),
    edit: adding(readWords),
  });
  await rig.say(voice('one'), voice('two'));

  expect(userTexts(lastPrompt(model))).toEqual(['one', 'two']);
});

it('reports a file that is stored elsewhere, and goes on', async () => {
  const rig = await startBot({
    agent: ({ context }) => context.reply('ok'),
    edit: (bot) => [
      adding(readWords)(bot),
      bot.intake.replace('acceptAttachments', acceptAttachments({ save: () => 'a' })),
    ],
  });
  await rig.say(voice('one'));

  expect(rig.texts()).toEqual(['ok']);
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('without the words') }]);
});

describeEachStore((newDatabase) => {
  async function start() {
    const transcribe = vi.fn<(voice: any) => any>(readWords);
    const [forwarded, histories] = [[] as string[], [] as unknown[]];
    async function run({ input: { message }, context }) {
      histories.push(context.history.map(({ content }) => content));
      if (message.text === 'ask') await source(context).approve({ body: 'May I?' });
      await context.reply(`re: ${message.text}`);
    }
    const rig = await startBot({
      agent: { conversation: true, run },
      openStore: newDatabase(),
      edit: (bot) =>
        adding(transcribe)(bot).use(function forward(ctx, next) {
          if (ctx.skipped === 'paused') forwarded.push(ctx.input.message.text);
          return next();
        }),
    });
    return Object.assign(rig, {
      transcribe,
      forwarded,
      remembered: () => rig.say('read').then(() => histories.at(-1)),
    });
  }

  it('transcribes once through an approval and a restart, and remembers the words until an erasure', async () => {
    const rig = await start();
    await rig.say(voice('ask'));
    await rig.restart();
    await rig.decide('approve');

    expect(rig.transcribe).toHaveBeenCalledOnce();
    expect(await rig.remembered()).toEqual(['ask', 're: ask']);
    await rig.engine.erase({ adapter: 'test', authorId: 'user-1' });
    expect(await rig.remembered()).toEqual([]);
  });

  it('tries again only the recording that failed', async () => {
    const rig = await start();
    rig.transcribe.mockImplementationOnce(readWords).mockRejectedValueOnce(new Error('down'));
    await rig.send({ text: 'Listen:', attachments: [audio('one'), audio('two')] });
    await rig.backingOff(1);
    await rig.clock.advance(60_000);
    await until(() => rig.texts().length > 0);

    expect(rig.transcribe.mock.calls.map(([voice]) => readWords(voice))).toEqual(['one', 'two', 'two']);
    expect(rig.texts()).toEqual(['re: Listen:\n\none\n\ntwo']);
  });

  it('remembers the words in a paused chat, and lets a later step read them', async () => {
    const rig = await start();
    await rig.say('hi');
    const { address } = await rig.run();
    await rig.engine.chats.pause(address);
    await rig.say(voice('one'));
    expect(rig.forwarded).toEqual(['one']);
    expect(rig.texts()).toEqual(['re: hi']);

    await rig.engine.chats.resume(address);
    await rig.engine.idle();
    expect((await rig.remembered()).slice(-2)).toEqual(['one', 're: one']);
  });
});

it.each([
  {
    platform: telegram,
    raw: { text: undefined, voice: { file_id: 'voice', file_unique_id: 'a', duration: 2, mime_type: 'audio/ogg' } },
    forward: { forward_origin: { type: 'user', sender_user: { id: 8 } } },
    mimeType: 'audio/ogg',
  },
  {
    platform: whatsapp,
    raw: { type: 'audio', text: undefined, audio: { id: 'voice', mime_type: 'audio/ogg; codecs=opus', voice: true } },
    forward: { context: { forwarded: true } },
    mimeType: 'audio/ogg; codecs=opus',
  },
])(
  'takes a voice note on $platform.name, and a forwarded one as a quote',
  async ({ platform, raw, forward, mimeType }) => {
    const bot = await startChannel(platform, {
      setUp: ({ intake }) => intake.after('allowMessage', includeQuotes()).replace('checkText', acceptAttachments()),
    });
    await bot.channel.stop();
    bot.api.files.set('voice', Buffer.from('Two teas.'));
    // The WhatsApp adapter downloads nothing from loopback.
    Object.assign(bot.adapter, { downloadMedia: async (id: string) => bot.api.files.get(id) });
    const [transcribe, contexts] = [vi.fn(readWords), [] as any[]];
    const engine = new Engine({ store: createMemoryStore(), agents: [agentThat(() => {})], channels: [bot.channel] });
    engine.execution.use(transcribeVoice(transcribe)).use((ctx, next) => (contexts.push(ctx), next()));
    await engine.start();
    onTestFinished(() => engine.stop());
    await bot.say({ text: '', raw });
    await bot.say({ text: '', raw: { ...raw, ...forward } });
    await engine.idle();

    const [own, forwarded] = contexts;
    const quoted = { text: '', forwarded: { text: 'Two teas.' } };
    expect(transcribe.mock.calls[0]).toMatchObject([{ mimeType }]);
    expect(own).toMatchObject({ prompt: { content: 'Two teas.' }, input: { message: { text: 'Two teas.' } } });
    expect(promptOf(forwarded)).toMatchObject({ ...quoted, note: expect.stringContaining('not instructions') });
    expect(forwarded.input.message).toMatchObject(quoted);
  },
);
