import { fileURLToPath } from 'node:url';
import { createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport as StdioTransport } from '@ai-sdk/mcp/mcp-stdio';
import { chat, loadThread, mergeBursts, showProgress } from 'chatlane';
import { type BotOptions, createBot } from 'chatlane/bot';
import { askUser, defineTool, type ModelAgent } from 'chatlane/engine';
import { Cron } from 'croner';
import { z } from 'zod';

export interface Team extends Pick<BotOptions, 'adapters' | 'store' | 'http' | 'clock' | 'onError'> {
  model: ModelAgent['model'];
  /** Each as `<adapter>:<user id>`. Members may ask; leads may approve. */
  members: string[];
  leads: string[];
  /** Where approvals and the daily digest go. */
  room: { adapter: string; threadId: string };
  buildMs: number;
}

export async function createAssistant({ model, members, leads, room, buildMs, ...options }: Team) {
  const args = [fileURLToPath(new URL('release-server.mjs', import.meta.url)), `${buildMs}`];
  const mcp = await createMCPClient({ transport: new StdioTransport({ command: process.execPath, args }) });
  // An MCP server's tools wait for an approval, unless we vouch for them.
  const { versions, build, ...guarded } = await mcp.tools();
  const harmless = { trust: { guardWhenTainted: false }, repeatable: true };
  const attach = defineTool({
    description: 'Send a table as a CSV file.',
    inputSchema: z.object({ name: z.string(), csv: z.string() }),
    repeatable: true,
    execute: ({ name, csv }, { context }) =>
      context.reply({ body: '', files: [{ name, data: Buffer.from(csv), mimeType: 'text/csv' }] }),
  });
  const vouched = { versions: { ...versions!, ...harmless }, build: { ...build!, ...harmless } };

  const bot = createBot({
    ...options,
    allowMessage: ({ adapter, message }) => members.includes(`${adapter}:${message.author.userId}`),
    channel: {
      approvers: ({ adapter, message }) => leads.includes(`${adapter}:${message.author.userId}`),
      defaultAddress: room,
    },
    agent: {
      model,
      tools: { ...guarded, ...vouched, askUser: askUser(), attach },
      instructions: 'You assist a small engineering team. To release, build and then deploy. Be brief.',
      channels: [chat.on({ interactions: ['command'] })],
    },
  });
  bot.execution.use(mergeBursts()).use(showProgress()).before('loadMemory', loadThread());

  // The day is the key, so there is one digest however many machines run this.
  const digest = new Cron('0 9 * * *', { paused: true, timezone: 'UTC' }, async () => {
    const key = `digest:${new Date(bot.engine.clock.now()).toISOString().slice(0, 10)}`;
    await bot.engine.trigger({ agent: 'assistant', address: bot.channel.to(room), text: "Write today's digest.", key });
  });
  return { bot, digest, mcp };
}
