import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool } from 'chatlane/engine';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { memoryDatabase } from '../support/driver.js';
import { modelThat } from '../support/model.js';
import { type Answer, latest, PROVIDERS, refusal, type Seen, startModel } from '../support/providers.js';
import { startRig } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { playOut } from '../support/time.js';

const conversations = { authorize: () => true };
const BOOK: Answer = { call: ['book', '{}'] };
const everything = (seen: Seen[]) => JSON.stringify(seen);

describe.each(PROVIDERS)('$name', (provider) => {
  /** The model answers "fine" with "ok", and anything else as `script` says. */
  async function start(
    script: (results: number, seen: Seen[]) => Answer,
    { agent = {}, store = createMemoryStore() } = {},
  ) {
    const book = vi.fn((): unknown => 'booked');
    const standIn = await startModel(provider, (seen) => {
      const { text, results } = latest(seen);
      if (everything(seen).length > 20_000) return refusal(413);
      return text === 'fine' ? { text: 'ok' } : script(results.length, seen);
    });
    const tools = { book: defineTool({ description: 'Books.', inputSchema: z.object({}), execute: book }) };
    const base = { name: 'agent', channels: [chat.on()], conversation: true, reply: 'text' as const };
    const agents = [defineAgent({ ...base, model: standIn.model, tools, ...agent })];
    const rig = await startRig(() => store, { agents, conversations });
    return { rig, book, ...standIn, lastPrompt: () => everything(standIn.prompts.at(-1)!) };
  }

  it.each([
    ['length', 0],
    ['filter', 0],
    ['other', 1],
    ['none', 1],
  ] as const)('answers on after a whole tool call that ends with %s', async (finish, booked) => {
    const { rig, book, malformed } = await start((results) => (results ? { text: 'done' } : { ...BOOK, finish }));
    await rig.say('book it', 'fine');

    expect(rig.texts()).toEqual(['done', 'ok']);
    expect([book.mock.calls.length, malformed()]).toEqual([booked, 0]);
  });

  it('heals a memory that holds a call with no result, a blank block and a stray result', async () => {
    const call = { type: 'tool-call', toolCallId: 'a', toolName: 'book', input: '{"cut' };
    const stray = { type: 'tool-result', toolCallId: 'b', toolName: 'book', output: { type: 'text', value: 'x' } };
    const messages = [
      { role: 'user', content: 'half an emoji \ud83d' },
      { role: 'assistant', content: [{ type: 'text', text: '\n\n' }, call] },
      { role: 'assistant', content: [] },
      { role: 'tool', content: [stray] },
    ];
    const { openStore, query } = memoryDatabase();
    const { rig, malformed, lastPrompt } = await start(() => BOOK, { store: openStore() });
    await rig.say('fine');
    await query(`UPDATE turns SET data = '${JSON.stringify({ messages, taint: [] })}'`);
    await rig.say('fine');

    expect([rig.texts(), malformed(), rig.errors]).toEqual([['ok', 'ok'], 0, []]);
    expect(lastPrompt()).toContain('half an emoji \uFFFD');
  });

  it('neither sends nor stores a blank block', async () => {
    const { openStore, query } = memoryDatabase();
    const { rig, malformed } = await start((results) => (results ? { text: '\n\n' } : { ...BOOK, text: 'Booking.' }), {
      store: openStore(),
    });
    await rig.say('book it', 'fine');

    expect([rig.texts(), malformed()]).toEqual([['Booking.', 'ok'], 0]);
    expect((await query('SELECT data FROM turns')).map(({ data }) => data).join()).toMatch(/^(?!.*\\n).*Booking/);
  });

  it('goes on with less history once a result has outgrown the window', async () => {
    const { rig, book, prompts } = await start((results) => (results ? { text: 'done' } : BOOK));
    book.mockReturnValue('x'.repeat(28_000));
    await rig.say('book it', 'fine', 'fine');

    expect(await rig.statuses()).toEqual(['failed', 'done', 'done']);
    expect(prompts.at(-1)!.flatMap(({ texts }) => texts)).toEqual(['fine', 'ok', 'fine']);
    expect(rig.errors.at(-1)!.message).toContain('less of its history');
  });

  it.each<[string, Answer]>([
    ["reply: 'text'", { text: 'unheard' }],
    ['filter', { text: 'unheard', finish: 'filter' }],
    ['cut off', { text: 'unheard', finish: 'length' }],
    ['maxSteps', { ...BOOK, text: 'unheard' }],
  ])("reports a model that sent nothing under reply: 'tool', saying %s", async (named, answer) => {
    const { rig, lastPrompt } = await start(() => answer, { agent: { reply: 'tool', maxSteps: 2 } });
    await rig.say('hello', 'fine');

    expect(rig.errors[0]).toMatchObject({ runId: expect.any(String), message: expect.stringContaining(named) });
    expect(lastPrompt()).toMatch(/^(?!.*unheard).*hello/);
  });

  it('lets a model say nothing on purpose', async () => {
    const { rig } = await start(() => ({}), { agent: { reply: 'tool' } });
    await rig.say('hello');

    expect([await rig.statuses(), rig.errors]).toEqual([['done'], []]);
  });

  it('asks again after an empty answer, without repeating the tool', async () => {
    const answers = [BOOK, { text: ' ' }, { finish: 'filter' as const }, { text: 'done' }];
    const { rig, book } = await start(() => answers.shift()!);
    await rig.send('book it');
    await playOut(rig);

    expect([rig.texts(), book.mock.calls.length]).toEqual([['done'], 1]);
    expect(await rig.engine.runs.list()).toMatchObject([{ status: 'done', attempts: 3 }]);
  });

  it('fails at once when maxSteps is used up with nothing to send', async () => {
    const { rig } = await start(() => BOOK, { agent: { maxSteps: 2 } });
    await rig.say('book it');

    expect(await rig.engine.runs.list()).toMatchObject([{ attempts: 1, error: expect.stringContaining('maxSteps') }]);
  });

  it.each([
    [{ seats: 2n ** 64n }, '18446744073709551616'],
    [{ toJSON: () => JSON.parse('') }, 'The tool ran'],
  ])('tells the model that a tool ran, though its result is not JSON', async (result, told) => {
    const { rig, book, lastPrompt } = await start((results) => (results ? { text: 'done' } : BOOK));
    book.mockReturnValue(result);
    await rig.say('book it');

    expect(lastPrompt()).toContain(told);
  });

  it.each([
    [{ 'retry-after-ms': '12000' }],
    [{ 'retry-after': new Date(Date.UTC(2030, 0, 1, 0, 0, 12)).toUTCString() }],
  ])('waits as long as %j says', async (headers) => {
    const answers = [refusal(429, headers), { text: 'done' }];
    const { rig } = await start(() => answers.shift()!);
    await rig.send();
    await playOut(rig);

    const [{ createdAt, finishedAt }] = (await rig.engine.runs.list()) as any;
    expect(finishedAt - createdAt).toBe(12_000);
  });

  it('answers every message, in order, after two minutes of 503', async () => {
    let away = true;
    const { rig } = await start((_, seen) => (away ? refusal(503) : { text: latest(seen).text }), {
      agent: { conversation: false },
    });
    const texts = Array.from({ length: 120 }, (_, second) => `${second}`);
    for (const text of texts) await rig.send(text).then(() => playOut(rig, { ms: 1000 }));
    away = false;
    await playOut(rig);

    expect([rig.texts(), rig.errors]).toEqual([texts, []]);
  });

  describeEachStore((newDatabase) => {
    it('remembers what a run said and did before it failed, and only once after its retry', async () => {
      let paid = false;
      const { rig, book, lastPrompt } = await start(
        (results) => (results === 0 ? { ...BOOK, text: 'Booking.' } : paid ? { text: 'done' } : refusal(402)),
        { store: newDatabase()() },
      );
      await rig.say('book it', 'fine');
      expect(lastPrompt()).toMatch(/book it.*Booking.*booked/);

      paid = true;
      await rig.engine.runs.retry((await rig.engine.runs.list())[0]!.id);
      await rig.engine.idle();
      await rig.say('fine');
      expect(lastPrompt().match(/book it|booked|done/g)).toEqual(['book it', 'booked', 'done']);
      expect(book).toHaveBeenCalledOnce();
    });
  });
});

it('refuses at start a provider that was made for another major version of ai', async () => {
  const model = Object.assign(
    modelThat(() => undefined),
    { specificationVersion: 'v9' },
  );
  const agents = [defineAgent({ name: 'agent', channels: [chat.on()], model })];

  await expect(startRig(createMemoryStore, { agents })).rejects.toThrow('another major version');
});

it("works with a provider of ai's previous version", async () => {
  vi.stubGlobal('AI_SDK_LOG_WARNINGS', false);
  const doGenerate = async () => ({
    content: [{ type: 'text', text: 'hi' }],
    finishReason: 'stop',
    usage: {},
    warnings: [],
  });
  const model = { specificationVersion: 'v2', provider: 'old', modelId: 'any', supportedUrls: {}, doGenerate };
  const agents = [defineAgent({ name: 'agent', channels: [chat.on()], model, reply: 'text' })];
  const rig = await startRig(createMemoryStore, { agents });
  await rig.say('hello');

  expect(rig.texts()).toEqual(['hi']);
});
