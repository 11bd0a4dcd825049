import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { lastPrompt, modelThat, toolResults } from '../support/model.js';
import { KINDS, startBot } from '../support/model-bot.js';
import { source, until } from '../support/rig.js';

describe.each(KINDS.filter(([kind]) => kind !== 'an agent with stream'))('aroundTool, with %s', (_, toAgent) => {
  /** The model calls each tool that the message names, one in each step. */
  async function start(...around) {
    const log: unknown[] = [];
    const toolOf = (name: string, more = {}) => ({
      inputSchema: z.object({ n: z.number() }),
      trust: { guardWhenTainted: false },
      execute: () => (log.push(name), name),
      ...more,
    });
    const tools = {
      look: toolOf('look', { title: 'Looking' }),
      delete: toolOf('delete', { trust: undefined }),
      break: toolOf('break', { execute: () => Promise.reject(new Error('Broken.')) }),
      stall: toolOf('stall', { repeatable: true, execute: () => (log.push('stall'), new Promise(() => {})) }),
      check: toolOf('check', { execute: (_input, { context }) => source(context).approve({ body: 'Sure?' }) }),
    };
    const model = modelThat((text, step) =>
      text.split(' ')[step] ? [[text.split(' ')[step]!, { n: step }]] : undefined,
    );
    const edit = ({ execution }) =>
      execution.use(function watch(ctx, next) {
        for (const middleware of around) ctx.aroundTool((call, next) => middleware(call, next, { ctx, log }));
        return next();
      });
    return Object.assign(
      await startBot({ agent: toAgent({ model, tools }), edit, runTimeoutMs: 5000, conversations: { maxMessages: 2 } }),
      { log, model },
    );
  }
  const logging = async (call, next, { log }) => {
    log.push({ ...call });
    await next();
  };

  it('runs in order around each call, and sees one that has failed', async () => {
    const named =
      (name: string) =>
      async (call, next, { log }) => {
        log.push(`${name} in`);
        await next();
        log.push(`${name} ${call.outcome === 'failed' ? 'failed' : 'out'}`);
      };
    const rig = await start(named('a'), named('b'));
    await rig.say('look break');

    expect(rig.log).toEqual(['a in', 'b in', 'look', 'b out', 'a out', 'a in', 'b in', 'b failed', 'a failed']);
  });

  it('comes before the request for approval, and a recorded call does not pass it again', async () => {
    const rig = await start(logging);
    await rig.say('look delete');
    await rig.decide('approve');

    expect(rig.log).toEqual([
      { name: 'look', title: 'Looking', input: { n: 0 }, approved: false },
      'look',
      { name: 'delete', input: { n: 1 }, approved: false },
      { name: 'delete', input: { n: 1 }, approved: true },
      'delete',
    ]);
  });

  it('sees a tool that has waited as resumed, and cannot swallow the wait', async () => {
    const rig = await start(logging, (_call, next) => next().catch(() => {}));
    await rig.say('check');
    expect(await rig.run()).toMatchObject({ status: 'waiting' });
    await rig.decide('approve');

    expect(rig.log).toMatchObject([{ name: 'check' }, { name: 'check', approved: false, resumed: true }]);
    expect(toolResults(lastPrompt(rig.model))).toEqual([{ type: 'json', value: { approved: true } }]);
  });

  it('refuses a call with no approval asked, and the model is told', async () => {
    let late;
    const rig = await start((call, next) => (call.name === 'delete' ? void (late = next) : next()));
    await rig.say('delete look');
    await late();

    expect(rig.log).toEqual(['look']);
    expect(toolResults(lastPrompt(rig.model))).toMatchObject([
      { type: 'error-text', value: expect.stringContaining('was not made') },
      { value: 'look' },
    ]);
    expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
    expect((await rig.run()).timeline).toContainEqual(expect.objectContaining({ name: 'delete', denied: true }));
  });

  it('fails the attempt if it throws, and repeats no call that was made', async () => {
    let failures = 1;
    const rig = await start(async (_call, next) => {
      await next();
      if (failures-- > 0) throw new Error('Again.');
    });
    await rig.send('look');
    await rig.backingOff(1);
    await rig.clock.advance(1000);
    await rig.engine.idle();

    expect({ log: rig.log, texts: rig.texts() }).toEqual({ log: ['look'], texts: ['Done.'] });
  });

  it('can end the agent after a call, with no further call of the model', async () => {
    const rig = await start((_call, next, { ctx }) => next().then(() => ctx.endAgent('enough')));
    await rig.say('look look');

    expect(await rig.run()).toMatchObject({ status: 'done', skipped: 'enough' });
    expect(rig.model.doGenerateCalls).toHaveLength(1);
    expect({ log: rig.log, texts: rig.texts(), errors: rig.errors }).toEqual({ log: ['look'], texts: [], errors: [] });
  });

  it('makes no call that is passed on after the agent has been ended', async () => {
    const rig = await start((_call, next, { ctx }) => (ctx.endAgent('enough'), next()));
    await rig.say('look');

    expect({ log: rig.log, skipped: (await rig.run()).skipped }).toEqual({ log: [], skipped: 'enough' });
  });

  it('keeps to maxMessages when each run is ended early', async () => {
    const rig = await start((_call, next, { ctx }) => next().then(() => ctx.endAgent('enough')));
    await rig.say('look', 'look', 'look');

    expect(lastPrompt(rig.model)).toHaveLength(1);
  });

  it('waits for a next() that was not awaited, also if the call waits', async () => {
    const rig = await start((_call, next) => void next());
    await rig.say('look delete');
    await rig.decide('approve');

    expect({ log: rig.log, errors: rig.errors }).toEqual({ log: ['look', 'delete'], errors: [] });
  });

  it('makes a call once if next() is called twice, and says so', async () => {
    const rig = await start((_call, next, { log }) =>
      next()
        .then(next)
        .catch(({ message }) => log.push(message)),
    );
    await rig.say('look');

    expect(rig.log).toEqual(['look', expect.stringContaining('next() was called twice')]);
  });

  it('does not tell the model that a call was not made, if an earlier attempt has begun it', async () => {
    const rig = await start((_call, next, { ctx }) => ctx.attempt === 1 && next());
    await rig.send('stall');
    await until(() => rig.log.length > 0);
    await rig.clock.advance(5000);
    await rig.backingOff(1);
    await rig.clock.advance(1000);
    await rig.engine.idle();

    expect(toolResults(lastPrompt(rig.model))).toMatchObject([{ value: expect.stringContaining('may or may not') }]);
  });

  it.each([
    ['aroundTool', (ctx) => ctx.aroundTool('log')],
    ['endAgent', (ctx) => ctx.endAgent('')],
  ])('refuses a bad argument to %s', async (name, misuse) => {
    const rig = await start((_call, _next, { ctx }) => misuse(ctx));
    await rig.say('look');

    expect(await rig.run()).toMatchObject({ status: 'failed', error: expect.stringContaining(name) });
  });
});
