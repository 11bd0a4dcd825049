import { createTelegramAdapter } from '@chat-adapter/telegram';
import { ConsoleLogger } from 'chat';
import { createMemoryStore } from 'chatlane/engine';
import { createAssistant } from '../team-assistant/assistant.js';
import { startBotApi } from './bot-api.js';
import { heading, row } from './print.js';
import { createScriptedModel, type Move, type Prompt, textsOfUser } from './scripted-model.js';
import { ADA, check } from './stage.js';

const SECRET = 'demo';
const CORRECTION = 'No, use staging!';
const LABELS = { sendMessage: 'Bot', editMessageText: 'edited to', deleteMessage: 'deleted' };

/** The team assistant is corrected in the middle of a release. */
export async function correctRelease(): Promise<void> {
  heading('8. Another bot, with the tools of an MCP server, is corrected in the middle of a release');
  let onProgress = () => {};
  const progressShown = new Promise<void>((resolve) => (onProgress = resolve));
  const api = await startBotApi((method, text) => {
    row(LABELS[method], text ?? '(the list of tools)', 'green');
    if (text?.includes('⏳')) onProgress();
  });
  const settings = { botToken: 'demo', apiUrl: api.url, mode: 'webhook', secretToken: SECRET } as const;
  const { bot, digest, mcp } = await createAssistant({
    adapters: [createTelegramAdapter({ ...settings, allowedUserIds: [], logger: new ConsoleLogger('error') })],
    model: createScriptedModel(nextMove),
    store: createMemoryStore(),
    members: [`telegram:${ADA.id}`],
    leads: [`telegram:${ADA.id}`],
    room: { adapter: 'telegram', threadId: `telegram:${ADA.id}` },
    buildMs: 4000,
  });
  async function say(text: string) {
    row(ADA.first_name, text, 'cyan');
    const request = { method: 'POST', headers: { 'x-telegram-bot-api-secret-token': SECRET } };
    const body = JSON.stringify(api.update(ADA, text));
    await bot.fetch(new Request('http://localhost/channels/chat/telegram', { ...request, body }));
  }

  try {
    await bot.start();
    await say('Release 1.5 to production.');
    await Promise.race([progressShown, bot.engine.idle()]);
    await say(CORRECTION);
    await bot.engine.idle();
    const [pending, ...others] = await bot.engine.approvals.list();
    const isCorrected = Object(pending?.arguments).to === 'staging' && others.length === 0;
    check(pending && isCorrected, 'the release was not corrected');
    row('Owner', 'approves', 'magenta');
    await bot.engine.approvals.approve(pending.id);
    await bot.engine.idle();
    check(api.sent.at(-1) === '1.5 is live on staging.', 'the release was not finished');
  } finally {
    digest.stop();
    await bot.stop();
    await mcp.close();
    api.close();
  }
}

function nextMove(prompt: Prompt): Move {
  const results = JSON.stringify(prompt.filter(({ role }) => role === 'tool'));
  const to = textsOfUser(prompt).includes(CORRECTION) ? 'staging' : 'production';
  if (!results.includes('Built')) return ['build', { version: '1.5' }];
  return /1\.5 is live on \w+\./.exec(results)?.[0] ?? ['deploy', { version: '1.5', to }];
}
