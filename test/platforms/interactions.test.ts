import { describe, expect, it } from 'vitest';
import { CLICKS, COMMANDS, EDITS, startInteractive, type Where } from './support/interactions.js';
import { until, withStoreDown } from './support/waiting.js';

const places = (name: string): Where[] => (name === 'whatsapp' ? ['direct'] : ['direct', 'group']);

describe.each(Object.keys(CLICKS))('a click on %s', (name) => {
  const start = (...others: object[]) => startInteractive(name, [{ interactions: ['action'] }, ...others]);

  it.each([
    { id: 'pick' },
    { id: 'pick', value: 'größe: "L" & <b>' },
    { id: 'pick', value: 'pick' },
    { id: 'a:b', value: 'Label' },
  ])('gives back %j and the id of its message', async (button) => {
    const bot = await start();
    const { click, messageId } = await bot.button(button);

    expect(await bot.act(click())).toBe(200);
    expect(bot.host.runs.map(({ input }) => input.interaction)).toStrictEqual([
      { type: 'action', ...button, messageId },
    ]);
    expect(bot.texts()).toEqual([button.value ?? button.id]);
    expect(bot.errors).toEqual([]);
  });

  it.each(places(name))("has the address, author and queue of a %s chat's messages", async (where) => {
    const bot = await start();
    await bot.say({ id: 1001, chat: where, mention: where === 'group' });
    const { click, messageId } = await bot.button(undefined, bot.host.runs[0]!.address, where);
    await bot.act(click());

    const [said, clicked] = bot.host.runs.map(
      ({ address, concurrency, input: { event, threadId, channelId, message } }) => ({
        address,
        concurrency,
        event,
        threadId,
        channelId,
        author: message.author.id,
      }),
    );
    expect(clicked).toEqual(said);
    expect(bot.host.runs[1]!.input.interaction).toMatchObject({ messageId });
  });

  it('is one run however often it is delivered, and a second click is another', async () => {
    const bot = await start();
    const { click } = await bot.button();
    const first = click();
    await bot.act(first);
    await bot.act(first);
    expect(bot.host.runs).toHaveLength(1);

    await bot.act(click());
    expect(bot.host.runs).toHaveLength(2);
  });

  it('gets 503 while the store is down, and its redelivery is stored', async () => {
    const bot = await start();
    const body = (await bot.button()).click();

    expect(await withStoreDown(bot, () => bot.act(body))).toBe(503);
    expect(await bot.act(body)).toBe(200);
    expect(bot.host.runs).toHaveLength(1);
  });

  it("reaches only the agents that asked, and not the Chat's handlers", async () => {
    const bot = await start({}, { interactions: ['command', 'edit'] });
    const handled: unknown[] = [];
    bot.sdk.onAction((event) => void handled.push(event));
    await bot.act((await bot.button()).click());

    expect(bot.host.runs.map(({ agent }) => agent)).toEqual(['a']);
    expect(handled).toEqual([]);
  });

  it("goes to the Chat's handlers if no agent asked", async () => {
    const bot = await startInteractive(name, [{ interactions: ['command', 'edit'] }], {
      channel: { approvers: () => true },
    });
    const handled: string[] = [];
    bot.sdk.onAction(({ actionId }) => void handled.push(actionId));
    await bot.act((await bot.button()).click());

    await until(() => handled.length > 0);
    expect(handled).toEqual(['pick']);
    expect(bot.host.runs).toEqual([]);
  });

  it('starts nothing if it is forged, or if allowMessage says no', async () => {
    let allowed = true;
    const bot = await startInteractive(name, [{ interactions: ['action'] }], {
      channel: { allowMessage: () => allowed },
    });
    const { click } = await bot.button();

    expect(await bot.act(click(), true)).toBe(401);
    allowed = false;
    expect(await bot.act(click())).toBe(200);
    expect(bot.host.runs).toEqual([]);
  });

  it('waits for an earlier message of its chat', async () => {
    const entered: string[] = [];
    let release = () => {};
    const held = new Promise<boolean>((resolve) => (release = () => resolve(true)));
    const allowMessage = ({ message, interaction }) => entered.push(message.text) > 0 && (interaction ? true : held);
    const bot = await startInteractive(name, [{ interactions: ['action'] }], { channel: { allowMessage } });
    const { click } = await bot.button();
    const said = bot.say('first');
    await until(() => entered.length === 1);
    const clicked = bot.act(click());
    await until(() => entered.length === 2);
    release();
    await Promise.all([said, clicked]);

    expect(bot.texts()).toEqual(['first', 'pick']);
  });
});

describe.each(Object.keys(COMMANDS))('a command on %s', (name) => {
  const command = COMMANDS[name]!;
  const start = () => startInteractive(name, [{ interactions: ['command'] }, {}]);

  it.each(places(name))("has its name, its arguments and the %s chat's channel", async (where) => {
    const bot = await start();
    expect(await bot.act(command(1, where))).toBe(200);
    await bot.say({ id: 1001, chat: where, mention: where === 'group' });

    const [asked, said] = bot.host.runs;
    expect(bot.host.runs.map(({ agent }) => agent)).toEqual(['a', 'a', 'b']);
    expect(asked!.input).toMatchObject({
      interaction: { type: 'command', name: 'deploy', args: 'api now' },
      event: said!.input.event,
      channelId: said!.input.channelId,
      message: { text: '/deploy api now', author: { id: said!.input.message.author.id } },
    });
    if (where === 'direct') expect(asked!.address).toBe(said!.address);
    expect(bot.errors).toEqual([]);
  });

  it('gets 503 while the store is down, and is then stored once', async () => {
    const bot = await start();
    expect(await withStoreDown(bot, () => bot.act(command(1, 'direct')))).toBe(503);
    for (const n of [1, 1, 2]) await bot.act(command(n, 'direct'));

    expect(bot.host.runs).toHaveLength(2);
  });

  it("goes to the Chat's handlers if no agent asked", async () => {
    const bot = await startInteractive(name, [{ interactions: ['action'] }]);
    const handled: string[] = [];
    bot.sdk.onSlashCommand(({ command }) => void handled.push(command));
    await bot.act(command(1, 'direct'));

    await until(() => handled.length > 0);
    expect(handled).toEqual(['/deploy']);
    expect(bot.host.runs).toEqual([]);
  });
});

describe.each(Object.keys(EDITS))('an edit on %s', (name) => {
  const edit = EDITS[name]!;

  it('is a run for each change, once, and only for the agent that asked', async () => {
    const bot = await startInteractive(name, [{ interactions: ['edit'] }, {}]);
    await bot.say({ id: 1001, text: 'one' });
    const changes = [
      ['two', 1],
      ['two', 1],
      ['three', 1],
      ['two', 2],
    ] as const;
    for (const [text, at] of changes) await bot.act(edit(bot, { text }, at));

    const [said, , edited] = bot.host.runs;
    expect(bot.host.runs.map(({ agent, input }) => `${agent} ${input.message.text}`)).toEqual([
      'a one',
      'b one',
      'a two',
      'a three',
      'a two',
    ]);
    expect(edited).toMatchObject({
      address: said!.address,
      input: { interaction: { type: 'edit' }, message: { id: said!.input.message.id } },
    });
    expect(bot.errors).toEqual([]);
  });

  it('counts in a group only where its message would', async () => {
    const bot = await startInteractive(name, [
      { events: [], interactions: ['edit'] },
      { events: ['message'], interactions: ['edit'] },
    ]);
    await bot.act(edit(bot, { text: 'chatter', chat: 'group' }, 1));
    await bot.act(edit(bot, { text: 'help', chat: 'group', mention: true }, 2));

    expect(bot.host.runs.map(({ agent, input }) => `${agent} ${input.event}`)).toEqual(['b message', 'a mention']);
  });

  it('gets 503 while the store is down, and its redelivery is stored', async () => {
    const bot = await startInteractive(name, [{ interactions: ['edit'] }]);
    expect(await withStoreDown(bot, () => bot.act(edit(bot, { text: 'two' }, 1)))).toBe(503);
    await bot.act(edit(bot, { text: 'two' }, 1));

    expect(bot.texts()).toEqual(['two']);
  });

  it('starts no second run if no agent asked', async () => {
    const bot = await startInteractive(name, [{ interactions: ['action'] }]);
    await bot.say({ id: 1001, text: 'one' });

    expect(await bot.act(edit(bot, { text: 'two' }, 1))).toBe(200);
    expect(bot.texts()).toEqual(['one']);
  });
});
