import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, Engine } from 'chatlane/engine';
import { describe, expect, it, onTestFinished } from 'vitest';
import { asksWhere, WHERE } from '../host/support/questions.js';
import { terminalBot } from '../terminal/support.js';
import { startWeb } from '../web/support.js';
import { CLICKS, startInteractive } from './support/interactions.js';
import { RICH_PLATFORMS } from './support/rich.js';
import { until } from './support/waiting.js';

/** An agent on a real adapter, with no approvers and no subscription to clicks, that has asked. */
async function asking(name: string, question: object = WHERE) {
  const bot = await startInteractive(name, []);
  await bot.channel.stop();
  const ids: string[] = [];
  const { send } = bot.channel;
  bot.channel.send = async (...sending) => {
    const receipt = await send(...sending);
    ids.push(...receipt.ids);
    return receipt;
  };
  const engine = new Engine({
    store: createMemoryStore(),
    agents: [defineAgent({ name: 'agent', channels: [chat.on()], run: asksWhere(question) })],
    channels: [bot.channel],
    clock: bot.host.clock,
    onError: (error) => bot.errors.push(error),
  });
  await engine.start();
  onTestFinished(() => engine.stop());
  /** The clock has to move, for the platform's rate. */
  const settle = () =>
    until(async () => {
      await bot.host.clock.advance(200);
      const { queued, running } = await engine.stats();
      return queued + running === 0;
    });
  const type = (text: string) => bot.say({ text }).then(settle);
  await type('go');
  return { ...bot, type, settle, questionId: ids[0]! };
}

describe.each(RICH_PLATFORMS.filter(({ name }) => name in CLICKS))('$name', ({ name, can }) => {
  it('takes a click, also for an option whose id is long', async () => {
    const options = [{ id: 'ü'.repeat(60), label: 'Europe' }];
    const bot = await asking(name, { body: 'Where?', options });
    expect(bot.chat.messages()).toMatchObject([{ text: 'Where?', buttons: [{ label: 'Europe' }] }]);

    expect(await bot.act(bot.clicker(bot.questionId)())).toBe(200);
    await bot.settle();

    const text = can.includes('edit') ? 'Where?\n\nAnswered: Europe' : 'Where?';
    expect(bot.shown()).toEqual([text, `Got {"text":"Europe","option":"${options[0]!.id}"}`]);
    if (can.includes('edit')) expect(bot.chat.messages()[0]!.buttons).toEqual([]);
    expect(bot.errors).toEqual([]);
  });
});

it("keeps the last of 100 buttons within Telegram's 64 bytes", async () => {
  const options = Array.from({ length: 100 }, (_, index) => ({ id: `${index}`, label: `Option ${index}` }));

  expect((await asking('telegram', { body: 'Where?', options })).chat.messages()[0]!.buttons).toHaveLength(100);
});

it.each([
  ['twilio', 'America'],
  ['whatsapp', 'The United States of America'],
  ['telegram', 'America'.repeat(10)],
  ['slack', 'America'.repeat(11)],
])('numbers the options on %s if "%s" cannot be a button, and takes a number', async (name, label) => {
  const bot = await asking(name, { body: 'Where?', options: [WHERE.options[0], { id: 'us', label }] });
  await bot.type('2');

  expect(bot.shown()).toEqual([`Where?\n\n1. Europe\n2. ${label}`, 'Got {"text":"2","option":"us"}']);
  expect(bot.errors).toEqual([]);
});

async function form({ context }) {
  const answers = [await context.ask(WHERE), await context.ask({ body: 'How many?' }), await context.ask(WHERE)];
  await context.reply(answers.map(({ text, option = text }) => option).join());
}

it.each([
  [true, '[2] America'],
  [false, '2. America'],
])('fills in a form in the terminal (TTY: %s)', async (isTTY, line) => {
  const { bot, type, output } = terminalBot({ isTTY, agent: form });
  Object.assign(output, { columns: 80, rows: 40 });
  async function enter(text: string) {
    await type(`${text}\n`);
    await bot.engine.idle();
  }
  await enter('go');
  expect(output.shown).toContain(line);
  for (const text of ['america', '2', '1']) await enter(text);

  expect(output.shown).toContain('us,2,eu');
});

it('streams to a web page what the run that asked says after each answer', async () => {
  const site = await startWeb({ agent: form });
  const client = site.client();
  for (const text of ['go', 'america', '2', '1']) await client.sendMessage({ text });

  const where = 'assistant: Where? | data-buttons';
  const answers = (lines: string[]) => lines.filter((line) => line.startsWith('assistant'));
  expect(answers(client.lines())).toEqual([where, 'assistant: How many?', where, 'assistant: us,2,eu']);
  expect(await site.lines()).toEqual([
    'user: go',
    'assistant: Where?\n\nAnswered: America',
    'user: america',
    'assistant: How many?',
    'user: 2',
    'assistant: Where?\n\nAnswered: Europe',
    'user: 1',
    'assistant: us,2,eu',
  ]);
  expect(site.errors).toEqual([]);
});
