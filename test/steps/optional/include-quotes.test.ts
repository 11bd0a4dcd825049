import { acceptAttachments, includeQuotes } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { startBot } from '../../platforms/support/bot.js';
import { discord } from '../../platforms/support/discord.js';
import { gchat } from '../../platforms/support/gchat.js';
import { slack } from '../../platforms/support/slack.js';
import { teams } from '../../platforms/support/teams.js';
import { telegram, USERS } from '../../platforms/support/telegram.js';
import { whatsapp } from '../../platforms/support/whatsapp.js';

const BOB = { id: 8, is_bot: false, first_name: 'Bob' };
const [bob, ada] = [
  { id: '8', name: 'Bob' },
  { id: '7', name: 'Ada' },
];
const words = (author?) => ({ text: 'a < b', ...(author && { author }) });
const reply = (from, more = {}) => ({
  reply_to_message: { message_id: 5, date: 1, chat: { id: 7 }, from, text: 'a < b', ...more },
});
const origin = (sender_user) => ({ forward_origin: { type: 'user', sender_user } });
const share = (more) => ({ attachments: [{ is_share: true, text: 'a &lt; b', author_id: 'UADA', ...more }] });
const snapshots = { message_snapshots: [{ message: { content: 'a < b', attachments: [] } }] };
const referenced = (id, username, more = {}) => ({
  referenced_message: { content: 'a < b', author: { id, username }, ...more },
});
const quotedIn = (quoteType) => ({ quotedMessageMetadata: { quoteType, quotedMessageSnapshot: { text: 'a < b' } } });
const quotedReply = { messageId: '1', senderId: '29:ada', preview: 'a < b' };
const FOREIGN = ['quote'];

it.each(
  [
    ["another's message", telegram, 'hi', reply(BOB), { replyTo: words(bob) }, FOREIGN],
    ["the sender's own", telegram, 'hi', reply(USERS.person), { replyTo: words(ada) }, []],
    ["the bot's own", telegram, 'hi', reply(USERS.self), { replyTo: words({ id: '99', name: 'Help' }) }, []],
    ['an own forward of another', telegram, 'hi', reply(USERS.person, origin(BOB)), { replyTo: words(bob) }, FOREIGN],
    ["an inline bot's text", telegram, 'hi', reply(USERS.person, { via_bot: {} }), { replyTo: words(ada) }, FOREIGN],
    [
      'a part',
      telegram,
      'hi',
      { ...reply(BOB), quote: { text: 'b' } },
      { replyTo: { text: 'b', author: bob } },
      FOREIGN,
    ],
    ['another chat', telegram, 'hi', { external_reply: { origin: {} }, quote: words() }, { replyTo: words() }, FOREIGN],
    [
      'a photo',
      telegram,
      'hi',
      reply(BOB, { text: undefined, photo: [] }),
      { replyTo: { text: '[photo]', author: bob } },
      FOREIGN,
    ],
    [
      'a photo',
      discord,
      'hi',
      referenced('8', 'Bob', { content: '', attachments: [{ content_type: 'image/png' }] }),
      { replyTo: { text: '[image]', author: bob } },
      FOREIGN,
    ],
    ["no topic's opening", telegram, 'hi', reply(BOB, { forum_topic_created: {} }), {}, []],
    ['a forward', telegram, 'a < b', origin(BOB), { text: '', forwarded: words(bob) }, FOREIGN],
    ['a hidden forward', telegram, 'a < b', origin(undefined), { text: '', forwarded: words() }, FOREIGN],
    ['a bare forward', slack, '', share({ is_msg_unfurl: true }), { forwarded: words({ id: 'UADA' }) }, FOREIGN],
    ['a forward', slack, 'hi', share({ is_msg_unfurl: true }), { forwarded: words({ id: 'UADA' }) }, FOREIGN],
    ['a share', slack, 'hi', share({}), { forwarded: words({ id: 'UADA' }) }, FOREIGN],
    ['no link preview', slack, 'hi', { attachments: [{ from_url: 'https://a.example', text: 'x' }] }, {}, []],
    ["another's message", discord, 'hi', referenced('8', 'Bob'), { replyTo: words(bob) }, FOREIGN],
    ["the sender's own", discord, 'hi', referenced('7', 'Ada'), { replyTo: words(ada) }, []],
    [
      'an own forward',
      discord,
      'hi',
      referenced('7', 'Ada', { content: '', ...snapshots }),
      { replyTo: words() },
      FOREIGN,
    ],
    ['a forward', discord, '', snapshots, { forwarded: words() }, FOREIGN],
    [
      'a reply',
      teams,
      '<quoted messageId="1"/> hi',
      { entities: [{ type: 'quotedReply', quotedReply }] },
      { text: 'hi', replyTo: words({ id: '29:ada' }) },
      FOREIGN,
    ],
    ['a reply', gchat, 'hi', quotedIn('REPLY'), { replyTo: words() }, FOREIGN],
    ['a forward', gchat, '', quotedIn('FORWARD'), { forwarded: words() }, FOREIGN],
    ['a forward', whatsapp, 'a < b', { context: { forwarded: true } }, { text: '', forwarded: words() }, FOREIGN],
  ].map((row: any[]) => [row[1].name, ...row]),
)('quotes on %s: %s', async (_name, _what, platform, text, raw, expected, taint) => {
  const bot = await startBot(platform, {
    channel: { untrusted: false },
    setUp: ({ intake }) => intake.before('checkText', includeQuotes()).replace('checkText', acceptAttachments()),
  });
  await bot.say({ text, raw });
  const [run] = bot.host.runs;
  const { replyTo, forwarded, text: own } = run!.input.message;

  expect([{ text: own, replyTo, forwarded }, run!.taint]).toEqual([{ text, ...expected }, taint]);
});

it('leaves a forward as it was without the step', async () => {
  const bot = await startBot(telegram);
  await bot.say({ text: 'a < b', raw: origin(BOB) });

  expect([bot.texts(), bot.host.runs[0]!.input.message.forwarded]).toEqual([['a < b'], undefined]);
});

it('cuts a long quote visibly, between characters', async () => {
  const ctx = intakeContext({ replyTo: { text: '👩‍👩‍👧'.repeat(2000) } });
  await runStep(includeQuotes(), ctx);

  expect(ctx.payload.message.replyTo).toEqual({ text: `${'👩‍👩‍👧'.repeat(999)}… [cut]` });
});
