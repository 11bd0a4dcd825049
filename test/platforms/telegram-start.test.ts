import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startBot } from './support/bot.js';
import { TOKEN } from './support/platform.js';
import { startStandIn } from './support/stand-in.js';
import { ok, refusal, telegram } from './support/telegram.js';
import { failureOf, gate } from './support/waiting.js';

const WRONG = '123:not-the-token';
const NAMES_TOKEN = /does not accept the bot token.*@BotFather.*TELEGRAM_BOT_TOKEN/;

describe.each(['auto', 'polling'])('in mode %s with no secretToken', (mode) => {
  const adapter = { mode, secretToken: undefined };

  it.each([WRONG, `"${WRONG}"`])('blames the wrong token %s, and does not quote it', async (botToken) => {
    const error = await failureOf(startBot(telegram, { adapter: { ...adapter, botToken } }));

    expect(error.message).toMatch(NAMES_TOKEN);
    expect(inspect(error, { depth: null })).not.toContain(WRONG);
  });

  it('blames the token if its function gives none', async () => {
    await expect(startBot(telegram, { adapter: { ...adapter, botToken: () => '' } })).rejects.toThrow(NAMES_TOKEN);
  });

  it("passes on what the token's function throws", async () => {
    const botToken = () => Promise.reject(new Error('The vault is away.'));

    await expect(startBot(telegram, { adapter: { ...adapter, botToken } })).rejects.toThrow('The vault is away.');
  });

  it('blames the network if the API is away', async () => {
    const api = await startStandIn(telegram);
    await api.close();

    await expect(startBot(telegram, { api, adapter })).rejects.toThrow(/could not be reached.*Check the network/);
  });

  it('does not quote the token with an apiUrl that is no URL', async () => {
    const error = await failureOf(startBot(telegram, { api: { url: 'no url' } as never, adapter }));

    expect(error.message).toMatch('apiUrl');
    expect(inspect(error, { depth: null })).not.toContain(TOKEN);
  });
});

it('names the variable for a missing token', async () => {
  vi.stubEnv('TELEGRAM_BOT_TOKEN', '');
  onTestFinished(() => void vi.unstubAllEnvs());

  await expect(startBot(telegram, { adapter: { botToken: undefined } })).rejects.toThrow('Set TELEGRAM_BOT_TOKEN');
});

it('asks for the secretToken of a bot that has a webhook, though an earlier call failed', async () => {
  const api = await startStandIn(telegram);
  api.intercept('/getMe', () => refusal(500, 'Internal Server Error'));
  api.intercept('/getWebhookInfo', () => ok({ url: 'https://bot.example.com/' }));

  await expect(startBot(telegram, { api, adapter: { mode: 'auto', secretToken: undefined } })).rejects.toThrow(
    'secretToken is required',
  );
});

describe('in mode auto with a secretToken', () => {
  const adapter = { mode: 'auto' };

  it('does not start while the API is away, since it cannot tell whether to poll', async () => {
    const api = await startStandIn(telegram);
    await api.close();

    await expect(startBot(telegram, { api, adapter })).rejects.toThrow(/could not be reached.*Check the network/);
  });

  it('blames a wrong token', async () => {
    await expect(startBot(telegram, { adapter: { ...adapter, botToken: WRONG } })).rejects.toThrow(NAMES_TOKEN);
  });

  it.each([
    ['', 'polling'],
    ['https://bot.example.com/', 'webhook'],
  ])('with the webhook "%s" runs by %s', async (url, runtimeMode) => {
    const api = await startStandIn(telegram);
    api.intercept('/getWebhookInfo', () => ok({ url }));
    api.intercept('/getUpdates', () => gate<never>().opened);

    expect((await startBot(telegram, { api, adapter })).adapter).toMatchObject({ runtimeMode });
  });
});

describe.each([{ mode: 'webhook' }, { mode: 'polling', longPolling: { deleteWebhook: false } }])(
  'with a secretToken and %j',
  (settings) => {
    async function logsOfStart(botToken: string, setUp?: (channel, api) => void) {
      const logger = { debug() {}, info() {}, warn() {}, error: vi.fn() };
      const api = await startStandIn(telegram);
      api.intercept('/getUpdates', () => gate<never>().opened);
      await startBot(telegram, { api, adapter: { ...settings, botToken, logger }, setUp });
      return logger.error.mock.calls.flat();
    }

    it('starts with a wrong token, and logs that', async () => {
      expect(await logsOfStart(WRONG)).toEqual([expect.stringMatching(NAMES_TOKEN)]);
    });

    it('starts while the API is away, and does not blame the token', async () => {
      expect(await logsOfStart(TOKEN, (_, api) => api.intercept('', () => 'drop'))).toEqual([]);
    });
  },
);
