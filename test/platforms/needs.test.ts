import { chat, createChatIngressAdapter } from 'chatlane';
import { createTestHost } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { KNOWN_ADAPTERS } from '../../src/platforms/index.js';
import { REACTIONS } from './support/reactions.js';
import { RICH_PLATFORMS, type RichPlatform, startRich } from './support/rich.js';
import { startStandIn } from './support/stand-in.js';

/** An object as others see it once a member has been renamed: its own code still works. */
function hiding(target: object, [name, ...deeper]: string[]): object {
  return new Proxy(Object.create(null), {
    set: (_, key, value) => Reflect.set(target, key, value),
    has: (_, key) => (key !== name || deeper.length > 0) && key in target,
    get(_, key) {
      const member = target[key];
      if (key === name) return deeper.length > 0 ? hiding(member, deeper) : undefined;
      return typeof member === 'function' && key !== 'constructor' ? member.bind(target) : member;
    },
  });
}

function without(rich: RichPlatform, member: string): RichPlatform {
  const path = member.replace('()', '').split('.');
  return {
    ...rich,
    create() {
      const { platform, chat } = rich.create();
      const createAdapter = (api, config) => hiding(platform.createAdapter(api, config), path) as never;
      return { platform: { ...platform, createAdapter }, chat };
    },
  };
}

const causesOf = (error): unknown[] => (error ? [error, ...causesOf(error.cause)] : []);

describe.each(RICH_PLATFORMS.filter(({ name }) => name in KNOWN_ADAPTERS))('$name', (rich) => {
  const { patches } = KNOWN_ADAPTERS[rich.name]!;
  const members = [...new Set(Object.values(patches.needs ?? {}).flatMap((list) => list.split(/\s+/)))];

  it('lists each private method that it wraps', async () => {
    const { platform } = rich.create();
    const adapter = platform.createAdapter(await startStandIn(platform));
    const methods = () =>
      [['', adapter], ...Object.entries(adapter).map(([name, part]) => [`${name}.`, Object(part)])].flatMap(
        ([prefix, owner]) =>
          Object.entries(owner).flatMap(([name, value]) => (typeof value === 'function' ? `${prefix}${name}()` : [])),
      );
    const before = methods();
    createChatIngressAdapter(adapter);

    const isPublic = (method: string) => /^(initialize|disconnect|handleWebhook|postMessage)\(/.test(method);
    const wrapped = methods().filter((method) => !before.includes(method) && !isPublic(method));
    expect(wrapped.length).toBeGreaterThan(0);
    // Teams' `app` is a getter for that field.
    expect(wrapped.filter((method) => !members.includes(method.replace('appInstance', 'app')))).toEqual([]);
  });

  it.each(members)('without %s says so, takes and sends text, and does or refuses the rest', async (member) => {
    const bot = await startRich(without(rich, member));
    const name = member.replace('()', '');
    expect(bot.errors.splice(0).map(({ message }) => message)).toEqual([expect.stringContaining(name)]);

    expect(await bot.say({ text: 'hi', mention: true })).toBe(200);
    expect(bot.host.runs).toHaveLength(1);
    const replaces = await bot.send({ body: '**one**', format: 'markdown' });
    await bot.send({ body: 'two', replaces });
    expect(bot.shown().at(-1)).toBe('two');

    const { address, input } = bot.host.runs[0]!;
    const gestures = bot.channel.actionsAt(address)!;
    const file = rich.file ?? { name: 'a.csv', mimeType: 'text/csv', data: Buffer.from('a') };
    const outcomes = await Promise.allSettled([
      rich.can.includes('buttons') && bot.send({ body: 'b', buttons: [{ id: 'a', label: 'A' }] }),
      rich.can.includes('files') && bot.send({ files: [file] }),
      gestures.react(input.message.id, '👀'),
      gestures.typing(input.message.id),
      gestures.clearTyping?.(),
    ]);
    const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? outcome.reason : []));
    expect(failures.filter(({ message }) => !message.includes(name))).toEqual([]);
    expect(bot.errors.flatMap(causesOf).filter((error) => error instanceof TypeError)).toEqual([]);
    const withButtons = bot.chat.messages().filter(({ text }) => text === 'b');
    expect(withButtons.filter(({ buttons }) => buttons.length === 0)).toEqual([]);
  });

  const lookUpMembers = patches.needs?.lookUpReaction?.split(' ') ?? [];
  it.each(lookUpMembers)('without %s still takes a reaction', async (member) => {
    const host = createTestHost({ agents: [{ name: 'a', channels: [chat.on({ interactions: ['reaction'] })] }] });
    const bot = await startRich(without(rich, member), { host, adapter: { disableSignatureVerification: true } });
    const { body, thumbsDown: emoji } = REACTIONS[rich.name]!;
    const messageId = 'spaces/D1/messages/1';

    expect(await bot.deliver(body(bot, { n: 1, where: 'direct', from: 'person', messageId, added: true, emoji }))).toBe(
      200,
    );
    expect(bot.texts()).toEqual(['👎']);
  });
});
