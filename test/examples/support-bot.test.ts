import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { CLI, runApp, runSource } from '../host/support/program.js';
import { until } from '../host/support/rig.js';
import { SECRET, TOKEN } from '../platforms/support/platform.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { telegram } from '../platforms/support/telegram.js';
import { userMessage } from '../web/support.js';

const APP = resolve('examples/support-bot/app.ts');

/** Starts the bot on a stand-in of Telegram and of the model's API. */
async function startOn(api: { url: string }, more = {}) {
  const { printed } = runApp(APP, {
    TELEGRAM_BOT_TOKEN: TOKEN,
    TELEGRAM_API_BASE_URL: api.url,
    TELEGRAM_WEBHOOK_SECRET_TOKEN: SECRET,
    ALLOWED_USERS: '7',
    OWNER_TOKEN: 'sixteen-characters',
    PUBLIC_URL: 'https://bot.example/',
    PORT: '0',
    MODEL_BASE_URL: `${api.url}/v1`,
    MODEL_NAME: 'small',
    ...more,
  });
  return { url: (await printed(/Listening on (\S+)\n/))[1], printed };
}

it('asks the provider that the environment names, and holds its refund for the owner', async () => {
  const api = await startStandIn(telegram);
  const refund = { name: 'refund', arguments: '{"orderId":"1042","euros":24,"reason":"broken"}' };
  api.intercept('/chat/completions', () => ({
    json: { choices: [{ finish_reason: 'tool_calls', message: { tool_calls: [{ id: '1', function: refund }] } }] },
  }));
  const { url, printed } = await startOn(api);

  const body = JSON.stringify(telegram.event({ id: 1, text: 'Refund 1042', chat: 'direct', from: 'person' }, api));
  const headers = telegram.sign(body, { forged: false, attempt: 0 });
  await fetch(`${url}/channels/chat/telegram`, { method: 'POST', body, headers });
  await until(() => api.posts.length > 0);

  expect(api.calls.find(({ path }) => path === '/v1/chat/completions')?.body.model).toBe('small');
  expect(api.posts).toMatchObject([{ text: 'I have asked a colleague to approve that.' }]);
  await printed(/Decide it at https:\/\/bot\.example\/approvals\/\w+ /);
});

it("answers on the web whomever the shop's site knows", async () => {
  const api = await startStandIn(telegram);
  const message = { content: 'Hello, Kim.' };
  api.intercept('/chat/completions', () => ({ json: { choices: [{ finish_reason: 'stop', message }] } }));
  const shop = createServer(({ headers }, answer) =>
    answer.writeHead(headers.cookie === 'session=1' ? 200 : 401).end('{"id":"kim"}'),
  );
  await once(shop.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => shop.close().closeAllConnections());
  const { url } = await startOn(api, { SHOP_USER_URL: `http://127.0.0.1:${(shop.address() as AddressInfo).port}/me` });

  const body = JSON.stringify({ id: 'help', messages: [userMessage('Hi')] });
  const post = (cookie: string) =>
    fetch(`${url}/channels/chat/web`, {
      method: 'POST',
      body,
      headers: { cookie, 'content-type': 'application/json' },
    });

  expect((await post('session=2')).status).toBe(401);
  expect(await (await post('session=1')).text()).toContain('"delta":"Hello, Kim."');
});

it('lists every setting that is missing', async () => {
  const { code, output } = await runSource(CLI, ['start', APP]).ended;

  expect(code).toBe(1);
  expect(output.match(/\w+(?=: expected)/g)).toEqual([
    'TELEGRAM_BOT_TOKEN',
    'ALLOWED_USERS',
    'OWNER_TOKEN',
    'MODEL_BASE_URL',
    'MODEL_NAME',
  ]);
});
