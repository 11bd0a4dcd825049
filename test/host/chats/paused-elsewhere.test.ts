import { tool } from 'ai';
import { Engine } from 'chatlane/engine';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { sqliteDatabase } from '../support/driver.js';
import { modelThat } from '../support/model.js';
import { KINDS, startBot } from '../support/model-bot.js';

describe.each(KINDS)('%s, when another process pauses the chat', (kind, agentWith) => {
  const cases: [string, number][] = [['a step', 0]];
  // The AI SDK waits for nothing of ours after a tool that a `stream` function brings in.
  if (kind !== 'an agent with stream') cases.push(['a tool', 1]);

  it.each(cases)('calls the model no more after %s that was under way', async (during, modelCalls) => {
    const { openStore } = sqliteDatabase();
    let requests = 0;
    const model = modelThat((_, step) => {
      // The AI SDK's own loop goes on with an aborted signal, with which a provider sends nothing.
      if (!model.doGenerateCalls.at(-1)!.abortSignal!.aborted) requests++;
      return step === 0 ? [['look', {}]] : undefined;
    });
    async function pauseIn(where: string) {
      const { chats } = new Engine({ store: openStore(), agents: [], channels: [], clock: rig.clock });
      if (where === during) await chats.pause((await rig.run()).address);
      return 'ok';
    }
    const look = tool({ inputSchema: z.object({}), execute: () => pauseIn('a tool') });
    const rig = await startBot({
      agent: agentWith({ model, tools: { look: { ...look, trust: { guardWhenTainted: false } } } }),
      openStore,
      edit: ({ execution }) => execution.use((_, next) => pauseIn('a step').then(next)),
    });
    await rig.say('hello');

    expect(await rig.run()).toMatchObject({ status: 'done', skipped: 'paused' });
    expect(requests).toBe(modelCalls);
  });
});
