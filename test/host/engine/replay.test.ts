import { randomUUID } from 'node:crypto';
import { ChatError, chat } from 'chatlane';
import { defineAgent, defineTool } from 'chatlane/engine';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { gate } from '../../support/channel.js';
import { eventually } from '../../support/eventually.js';
import { modelThat } from '../support/model.js';
import { agentThat, DAY, source, startRig } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { passTime } from '../support/time.js';

const conversations = { authorize: () => true };

function guarded(inputSchema: z.ZodType) {
  const execute = vi.fn((_input: unknown) => 'done');
  const act = defineTool({ description: 'Acts.', inputSchema, execute, trust: { guardWhenTainted: true } });
  const model = modelThat((_, step) => (step === 0 ? [['act', { on: '2030-05-01' }]] : undefined));
  return { execute, agents: [defineAgent({ name: 'agent', channels: [chat.on()], model, tools: { act } })] };
}

describeEachStore((newDatabase) => {
  it.each([
    ['emit', (context, body) => source(context).emit({ body }), 'Sorry', 1],
    ['reply', (context, body) => context.reply(body), 'The answer', 0],
  ])('keeps memory and chat alike when a retry gives %s other words', async (_, send, shown, reported) => {
    const histories: unknown[] = [];
    const agent = agentThat(
      async (text, context) => {
        histories.push(context.history.at(-1)?.content);
        if (text === 'next') return;
        await send(context, histories.length === 1 ? 'Sorry' : 'The answer');
        if (histories.length === 1) throw new Error('down');
      },
      { conversation: true },
    );
    const rig = await startRig(newDatabase(), { agents: [agent], conversations });
    await rig.send();
    await rig.backingOff(1);
    await rig.advance(1000);
    await rig.say('next');

    expect([rig.texts().at(-1), histories.at(-1), rig.errors.length]).toEqual([shown, shown, reported]);
  });

  it('reports a send that comes after its run has ended', async () => {
    const kept = gate<any>();
    const rig = await startRig(newDatabase(), { agents: [agentThat((_, context) => kept.open(context))] });
    await rig.say('hello');
    void source(await kept.opened).emit({ body: 'late' });

    expect(rig.errors).toMatchObject([{ message: expect.stringContaining('after it had ended') }]);
    expect(rig.texts()).toEqual([]);
  });

  it('runs a tool whose schema generates defaults with what the owner saw', async () => {
    let tick = 0;
    const { execute, agents } = guarded(
      z.object({
        on: z.string().transform((day) => new Date(day)),
        id: z.string().default(randomUUID),
        at: z
          .number()
          .transform((ms) => new Date(ms))
          .default(() => new Date(++tick)),
      }),
    );
    const rig = await startRig(newDatabase(), { agents });
    await rig.say('hello');
    const [{ arguments: seen }] = (await rig.engine.approvals.list()) as any;
    await rig.decide('approve');

    expect(execute.mock.calls.map(([input]) => input)).toEqual([
      { on: new Date('2030-05-01'), id: seen.id, at: new Date(seen.at) },
    ]);
  });

  it('asks again when a run is retried after its approval expired, and not before', async () => {
    const address = () => rig.channel.to({ adapter: 'test', threadId: 'test:elsewhere' });
    const agent = agentThat((body, context) => source(context).emit({ body }, { address: address() }));
    const rig = await startRig(newDatabase(), { agents: [agent] });
    await rig.say('news');
    await passTime(rig.clock, DAY);
    await eventually(async () => expect(await rig.statuses()).toEqual(['failed']));
    await rig.engine.runs.retry((await rig.engine.runs.list())[0]!.id);
    await rig.engine.idle();
    await rig.decide('approve');

    expect(rig.texts().map((text) => text.split('\n')[0])).toEqual(['Approval needed', 'Approval needed', 'news']);
  });

  it('keeps an approval whose notice cannot be sent, and runs its tool once it is approved', async () => {
    const { execute, agents } = guarded(z.object({}));
    const rig = await startRig(newDatabase(), { agents });
    rig.adapter.fail(Infinity, new ChatError('chat_request', 'Blocked.', { retryable: false }));
    await rig.say('hello');
    expect(rig.errors).toMatchObject([{ message: expect.stringContaining('notice could not be sent') }]);
    await rig.decide('approve');

    expect(execute).toHaveBeenCalledOnce();
  });
});
