import { expect, it } from 'vitest';
import { describeEachDatabase } from '../support/driver.js';
import { agentThat, DAY, startRig, until } from '../support/rig.js';

describeEachDatabase((newDatabase) => {
  /** A trigger has said `re: digest` in a chat that has had no run. */
  async function triggered({ threadId = 'test:direct', conversation = true } = {}) {
    const [database, seen] = [newDatabase(), [] as object[]];
    const agent = agentThat(
      (text, { history, taint, reply }) => {
        seen.push({ history: history.map(({ role, content }) => ({ [role]: content })), taint });
        return text === 'silent' || reply(`re: ${text}`);
      },
      { conversation },
    );
    const rig = await startRig(database.openStore, {
      agents: [agent],
      conversations: { authorize: () => true },
      retentionMs: DAY,
    });
    await rig.engine.stop();
    rig.engine.execution.use(function readWeb(ctx, next) {
      if (ctx.input.message.text === 'digest') ctx.addTaint('web');
      return next();
    });
    await rig.engine.start();
    const address = rig.channel.to({ adapter: 'test', threadId });
    for (const text of ['digest', 'silent']) await rig.engine.trigger({ agent: 'agent', address, text, key: text });
    await rig.engine.idle();
    return { rig, seen, pending: () => database.query('SELECT * FROM pending_turns') };
  }

  it("gives the chat's next run what a trigger said, with its taint and without its own text", async () => {
    const { rig, seen } = await triggered();
    await rig.say('why?');

    expect(seen.at(-1)).toEqual({ history: [{ assistant: 're: digest' }], taint: ['channel:chat', 'web'] });
  });

  it('keeps it no longer than its run, if nobody writes', async () => {
    const { rig, pending } = await triggered();
    expect(await pending()).toHaveLength(1);
    await rig.advance(2 * DAY);
    await until(async () => (await rig.engine.runs.list()).length === 0);

    expect(await pending()).toEqual([]);
  });

  it('erases it with the person who has written in another thread of that chat', async () => {
    const { rig, pending } = await triggered({ threadId: 'test:direct:1' });
    await rig.say({ author: { userId: 'ada' } });
    expect(await pending()).toHaveLength(1);
    await rig.engine.erase({ adapter: 'test', authorId: 'ada' });

    expect(await pending()).toEqual([]);
  });

  it('keeps nothing for an agent with no memory', async () => {
    expect(await (await triggered({ conversation: false })).pending()).toEqual([]);
  });
});
