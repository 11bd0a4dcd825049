import { type ChatChannel, skipBots } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { type Bot, startBot } from './support/bot.js';
import { ok, telegram } from './support/telegram.js';
import { gate, until } from './support/waiting.js';

const setUp = ({ intake }: ChatChannel) => void intake.remove('checkText');
const runs = ({ host }: Bot) => host.runs.map(({ input }) => [input.event, input.message.text]);
const album = (bot: Bot, id: string, captions: string[]) =>
  captions.map((text) => {
    const file = { name: 'photo', mimeType: 'image/png', bytes: new Uint8Array(1) };
    return bot.event({ chat: 'group', text, file, raw: { media_group_id: id } });
  });

it("takes an admin who writes as the group for a person, with that chat's id", async () => {
  const bot = await startBot(telegram, { setUp: ({ intake }) => intake.use(skipBots()) });
  const from = { id: 1_087_968_824, is_bot: true, first_name: 'Group', username: 'GroupAnonymousBot' };
  for (const id of [-100, -200]) {
    const chat = { id, type: 'supergroup', title: 'Team' };
    await bot.say({ mention: true, raw: { from, chat, sender_chat: chat } });
  }

  expect(bot.host.runs.map(({ input }) => input.message.author)).toEqual([
    { id: '-100', name: 'Team' },
    { id: '-200', name: 'Team' },
  ]);
});

describe('an album', () => {
  it('is a mention in every part by webhook, across a restart, and makes no other album one', async () => {
    const bot = await startBot(telegram, { setUp });
    const [first, ...rest] = album(bot, 'a', ['@helpbot front', '', 'back']);
    await bot.deliver(first!);
    await bot.channel.stop();
    const restarted = await startBot(telegram, { setUp, state: bot.state, host: bot.host });
    for (const part of [...rest, ...album(bot, 'b', ['other'])]) await restarted.deliver(part);

    expect(runs(bot)).toEqual([
      ['mention', '@helpbot front'],
      ['mention', ''],
      ['mention', 'back'],
      ['message', 'other'],
    ]);
  });

  it('is asked for again if the state cannot say whether it is a mention', async () => {
    const bot = await startBot(telegram, { setUp });
    vi.spyOn(bot.state, 'get').mockRejectedValue(new Error('The state is down.'));

    expect([await bot.deliver(album(bot, 'a', [''])[0]!), runs(bot)]).toEqual([503, []]);
  });

  it('has every caption and file by polling, and is not parsed', async () => {
    const updates = gate<object[]>();
    let files = 0;
    const bot = await startBot(telegram, {
      adapter: { mode: 'polling' },
      setUp({ intake }, api) {
        intake.replace('checkText', ({ incoming }, next) => ((files = incoming.message.attachments.length), next()));
        api.intercept('/getUpdates', async ({ body: { offset, timeout } }) => {
          if (!offset) return ok(await updates.opened);
          return timeout > 0 ? gate<never>().opened : ok([]);
        });
      },
    });
    const parse = vi.spyOn(Reflect.get(bot.adapter, 'formatConverter'), 'toAst');
    updates.open(album(bot, 'a', ['@helpbot front', '', 'back']));
    await until(() => bot.host.runs.length > 0);

    expect([runs(bot), files]).toEqual([[['mention', '@helpbot front\n\nback']], 3]);
    expect(parse).not.toHaveBeenCalled();
  });
});
