import { createMemoryStore, Engine } from 'chatlane/engine';
import { expect, it, onTestFinished, vi } from 'vitest';
import { agentThat, echo, source, startRig, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';

describeEachStore((newDatabase) => {
  it('starts a run that a script has scheduled when it is due, ahead of the next sweep', async () => {
    const open = newDatabase();
    const rig = await startRig(open, { agents: [echo] });
    await rig.engine.idle();
    const { channel, clock } = rig;
    const script = new Engine({ store: open(), agents: [echo], channels: [channel], clock });
    const address = channel.to({ adapter: 'test', threadId: 'test:direct' });
    await script.trigger({ agent: 'agent', address, text: 'Now.', key: '1', at: clock.now() + 5000 });

    await rig.advance(4999);
    expect(rig.texts()).toEqual([]);
    await clock.advance(1);
    await until(() => rig.texts().length > 0, 10_000);
    expect(rig.texts()).toEqual(['Now.']);
  });
});

it('needs no real timer on the memory store', async () => {
  const timers = (['setTimeout', 'setInterval'] as const).map((name) => vi.spyOn(globalThis, name));
  onTestFinished(() => timers.forEach((timer) => timer.mockRestore()));
  let failures = 1;
  const agent = agentThat(async (text, context) => {
    if (failures-- > 0) throw new Error('Again.');
    if (text === 'hello') await source(context).approve({ body: 'May I?', expiresInMs: 1000 });
    if (text === 'hello') await context.schedule({ text: 'later', at: rig.clock.now() + 1000 });
    await context.reply(`Re: ${text}`);
  });
  const rig = await startRig(createMemoryStore, { agents: [agent] });
  await rig.send('hello');
  // With no wait but the clock's: a retry, an expiry and a reminder.
  await rig.clock.advance(3000);

  expect(rig.texts().slice(1)).toEqual(['Re: hello', 'Re: later']);
  expect(timers.flatMap(({ mock }) => mock.calls)).toEqual([]);
});
