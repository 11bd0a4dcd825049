import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { serve } from '@hono/node-server';
import { showProgress } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createWebChatAdapter } from 'chatlane/web';
import { agent } from './agent.js';
import { createSite, visitorOf } from './site.js';

// The cookies' secret lies beside the store, so that visitors keep their chats across a restart.
const secretPath = 'chatlane.sqlite.secret';
if (!existsSync(secretPath)) writeFileSync(secretPath, randomUUID(), { mode: 0o600 });
const secret = readFileSync(secretPath, 'utf8');

const ownerToken = randomUUID();
const bot = createBot({
  // The page loads the chat between streams, so short ones let staff's words through during a long run.
  adapters: [createWebChatAdapter({ getUser: (request) => visitorOf(request, secret), maxStreamMs: 15_000 })],
  allowMessage: () => true,
  agent,
  http: { port: 0, ownerToken },
});
bot.execution.use(showProgress({ afterMs: 500 }));
await bot.start();

const site = createSite(bot, { secret });
serve({ fetch: site.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`The chat: http://127.0.0.1:${port}\nStaff answer at ${bot.url}/console, with the token ${ownerToken}`);
});
