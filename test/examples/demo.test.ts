import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { runProgram, runSource } from '../host/support/program.js';
import { until } from '../host/support/rig.js';
import { TOKEN } from '../platforms/support/platform.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { ok, telegram } from '../platforms/support/telegram.js';

const DEMO = 'examples/demo/main.ts';

async function liveDemo(env: Record<string, string>) {
  const api = await startStandIn(telegram);
  const updates = [telegram.event({ id: 1, text: 'Where is order 1042?', chat: 'direct', from: 'person' }, api)];
  api.intercept('/getUpdates', () => (updates.length > 0 ? ok(updates.splice(0)) : new Promise(() => {})));
  return { api, ...runProgram(DEMO, [], { TELEGRAM_API_BASE_URL: api.url, PORT: '0', ...env }) };
}

it('plays its story, shows the steps and leaves no file behind', async () => {
  const { ended, cwd } = runSource(DEMO);
  const { code, output } = await ended;

  expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining('Every reply arrived, once.') });
  expect(output).toContain('skipSelf → validateIds → allowMessage\n');
  expect(output).toContain('render → prepare → online → postWithTimeout\n');
  expect(output).toContain('answered 503');
  expect(output).toMatch(/⏳ Building.*No, use staging!.*deleted.*1\.5 is live on staging/s);
  expect(readdirSync(cwd)).toEqual([]);
});

it('polls Telegram when it has a token, as pasted, and stops on Ctrl-C', async () => {
  const { api, child, ended } = await liveDemo({ TELEGRAM_BOT_TOKEN: ` ${TOKEN}\r`, ALLOWED_USERS: '5, 7' });
  await until(() => api.posts.length > 0);
  child.kill('SIGINT');

  expect(api.posts).toEqual([{ chat: '7', text: 'Order 1042 (a teapot, 24 euros) is delivered.' }]);
  expect((await ended).code).toBe(0);
});

it.each([
  [{ TELEGRAM_BOT_TOKEN: TOKEN }, 'ALLOWED_USERS: expected numeric'],
  [{ TELEGRAM_BOT_TOKEN: TOKEN, ALLOWED_USERS: '@ada' }, 'ALLOWED_USERS: expected numeric'],
  [{ TELEGRAM_BOT_TOKEN: 'wrong', ALLOWED_USERS: '7' }, 'refused TELEGRAM_BOT_TOKEN'],
])('says what is wrong with %j', async (env, message) => {
  const { code, output } = await (await liveDemo(env)).ended;

  expect({ code, output }).toEqual({ code: 1, output: expect.stringContaining(message) });
  expect(output).not.toContain(TOKEN);
});
