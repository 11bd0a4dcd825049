import { expect, it } from 'vitest';
import { agentThat, startRig } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';

describeEachStore((newDatabase) => {
  async function start() {
    const seen: { history: unknown[]; taint: readonly string[] }[] = [];
    const agent = agentThat(
      (text, { history, taint, reply }) => {
        seen.push({ history: history.map(({ content }) => content), taint });
        return reply(`re: ${text}`);
      },
      { conversation: true },
    );
    const rig = await startRig(newDatabase(), { agents: [agent], conversations: { authorize: () => true } });
    const address = rig.channel.to({ adapter: 'test', threadId: 'test:direct' });
    const trigger = (more = {}) => rig.engine.trigger({ agent: 'agent', address, text: 'digest', key: 'day', ...more });
    return { rig, seen, trigger };
  }

  it('starts a bare and trusted run, once for each key, also on an engine that is stopped', async () => {
    const { rig, seen, trigger } = await start();
    await rig.say({ text: 'elsewhere', threadId: 'test:direct-2' });
    await rig.engine.stop();
    const [first, again] = [await trigger(), await trigger({ text: 'other' })];
    await rig.restart();
    await rig.engine.idle();

    expect([first.deduplicated, again]).toEqual([false, { runId: first.runId, deduplicated: true }]);
    expect(rig.adapter.posts.slice(1)).toEqual([{ threadId: 'test:direct', text: 're: digest' }]);
    expect(seen[1]).toEqual({ history: [], taint: [] });
  });

  it("shares the memory of the address's latest run, and its taint", async () => {
    const { rig, seen, trigger } = await start();
    await rig.say({ text: 'older', author: { userId: 'another' } }, 'hi');
    await trigger();
    await rig.say('thanks');

    expect(seen.slice(2)).toEqual([
      { history: ['hi', 're: hi'], taint: ['channel:chat'] },
      { history: ['hi', 're: hi', 'digest', 're: digest'], taint: ['channel:chat'] },
    ]);
  });

  it('has an author that no sender can be', async () => {
    const { rig, trigger } = await start();
    await trigger();
    const [run] = await rig.engine.runs.list();
    await rig.say({ author: { userId: run!.input.message.author.id } });

    expect(await rig.engine.runs.list()).toMatchObject([{ triggered: true }]);
  });

  it('names what is wrong with its input, and stores nothing', async () => {
    const { rig, trigger } = await start();
    const foreign = `chat:${Buffer.from('["nowhere","x"]').toString('base64url')}`;
    for (const [wrong, cause] of [
      [{ agent: 'nobody' }, '"agent" is not one of: agent'],
      [{ channel: 'none' }, '"channel" has to be one of: chat'],
      [{ address: 'C123' }, 'no chat address'],
      [{ address: foreign }, 'adapter'],
      [{ text: ' ' }, 'text'],
      [{ key: undefined }, 'key'],
    ] as const) {
      await expect(trigger(wrong)).rejects.toThrow(cause);
    }
    expect(await rig.engine.runs.list()).toEqual([]);
  });
});
