import { verifySlackSignature } from '@chat-adapter/slack/webhook';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startBot } from './support/bot.js';
import { hmac, SECRET } from './support/platform.js';
import { slack } from './support/slack.js';

const NOW = 1_800_000_000;
const sign = (at, body) => `v0=${hmac(`v0:${at}:${body}`)}`;

/** Each gives a timestamp and a signature for a body. */
const CASES: [string, number, (body: string) => unknown[]][] = [
  ['a fresh signature', 200, (body) => [NOW, sign(NOW, body)]],
  ['one of five minutes ago', 200, (body) => [NOW - 300, sign(NOW - 300, body)]],
  ['one in capitals', 200, (body) => [NOW, sign(NOW, body).toUpperCase().replace('V', 'v')]],
  ['an older one', 401, (body) => [NOW - 301, sign(NOW - 301, body)]],
  ['one from the future', 401, (body) => [NOW + 301, sign(NOW + 301, body)]],
  ['an old one with a new timestamp', 401, (body) => [NOW, sign(NOW - 301, body)]],
  ['a timestamp that is no number', 401, (body) => ['now', sign('now', body)]],
  ['no timestamp', 401, (body) => [undefined, sign(null, body)]],
  ['no signature', 401, () => [NOW]],
  ['an empty one', 401, () => [NOW, 'v0=']],
  ['half of one', 401, (body) => [NOW, sign(NOW, body).slice(0, 35)]],
  ['one with more behind it', 401, (body) => [NOW, `${sign(NOW, body)}zz`]],
  ['another version', 401, (body) => [NOW, sign(NOW, body).replace('v0', 'v1')]],
  ['one for another body', 401, (body) => [NOW, sign(NOW, `${body} `)]],
  ['one by another secret', 401, (body) => [NOW, `v0=${hmac(`v0:${NOW}:${body}`, true)}`]],
];

it.each(CASES)("answers %s with %i, as the adapter's own check would", async (_, status, headersFor) => {
  const now = vi.spyOn(Date, 'now').mockReturnValue(NOW * 1000);
  onTestFinished(() => now.mockRestore());
  const bot = await startBot(slack);
  const body = JSON.stringify(bot.event('Grüße, 世界 👋'));
  const [timestamp, signature] = headersFor(body);
  const headers = new Headers();
  if (timestamp) headers.set('x-slack-request-timestamp', `${timestamp as string}`);
  if (signature) headers.set('x-slack-signature', signature as string);

  const request = new Request(bot.api.url, { method: 'POST', headers, body });
  const answer = await bot.channel.in!({ request, subpath: 'slack' });
  const own = await verifySlackSignature(body, headers, { signingSecret: SECRET }).then(
    () => 200,
    () => 401,
  );

  expect([answer.status, own]).toEqual([status, status]);
  expect(bot.host.runs).toHaveLength(status === 200 ? 1 : 0);
});

it("leaves the decision to the user's own verifier", async () => {
  const webhookVerifier = (request) => request instanceof Request;
  const bot = await startBot({
    ...slack,
    createAdapter: (api) => Object.assign(slack.createAdapter(api), { webhookVerifier }),
  });

  expect(await bot.deliver(bot.event(), { forged: true })).toBe(200);
});
