import { chat } from 'chatlane';
import type { AppOptions } from 'chatlane/app';
import { defineAgent, defineTool } from 'chatlane/engine';
import { z } from 'zod';
import { OWNER_TOKEN, startApp } from './app.js';
import { modelThat } from './model.js';

/** An app whose model asks for a guarded refund on every message, with the message as its reason. */
export async function startRefundApp(options: Partial<AppOptions> = {}) {
  const refunds: string[] = [];
  const refund = defineTool({
    description: 'Pays money back.',
    inputSchema: z.object({ reason: z.string() }),
    trust: { guardWhenTainted: true },
    execute: ({ reason }) => refunds.push(reason),
  });
  const model = modelThat((reason, step) => (step === 0 ? [['refund', { reason }]] : undefined));
  const agents = [defineAgent({ name: 'support', channels: [chat.on()], model, tools: { refund } })];
  const parts = await startApp({ agents, http: { ownerToken: OWNER_TOKEN }, ...options });

  return {
    ...parts,
    /** The refunds made, once all that can run has. */
    refunds: () => parts.app.engine.idle().then(() => refunds),
    /** Sends a message, and returns the link in the notice that the chat gets. */
    async ask(message: Parameters<typeof parts.send>[0] = 'broken') {
      await parts.send(message);
      await parts.app.engine.idle();
      return /http\S+$/.exec(parts.texts().at(-1)!)![0];
    },
  };
}
