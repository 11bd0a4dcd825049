import type { Store } from 'chatlane/engine';
import { executionContext } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import type { ConversationMemory } from '../../../src/pipeline/execution-context.js';
import { gate } from '../../support/channel.js';
import { agentThat, source } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describeEachStore } from '../support/stores.js';

type Read = (memory: ConversationMemory) => Promise<unknown>;
type Thread = string | undefined;

const [A, B] = ['test:direct:a', 'test:direct:b'];
const turn = (content: string, thread: Thread, pinned?: boolean) => ({
  messages: [{ role: 'user' as const, content }],
  taint: [],
  thread,
  pinned,
});
const TURNS = [
  turn('A', A, true),
  turn('B', B, true),
  turn('ALL', undefined, true),
  turn('a', A),
  turn('all', undefined),
  turn('b', B),
];
const WAITING: [string, Thread][] = [
  ['a1', A],
  ['all', undefined],
  ['a2', A],
  ['b', B],
];

const load =
  (only?: Parameters<ConversationMemory['load']>[0]): Read =>
  async (memory) =>
    (await memory.load(only)).map(({ messages }) => messages[0]!.content);
const waiting =
  (only?: Parameters<ConversationMemory['waiting']>[0]): Read =>
  async (memory) =>
    (await memory.waiting(only)).map(({ text }) => text);

/** `readIn` gives a step in a thread the memory of a chat with these turns, and with the `WAITING` requests. */
function filterTests(start: (turns: typeof TURNS) => Promise<(thread: Thread, read: Read) => Promise<unknown>>) {
  it('loads the turns by thread, and by whether they are pinned', async () => {
    const readIn = await start(TURNS);

    expect(await readIn(A, load())).toEqual(['A', 'B', 'ALL', 'a', 'all', 'b']);
    expect(await readIn(A, load({ byThread: true }))).toEqual(['A', 'ALL', 'a', 'all']);
    expect(await readIn(undefined, load({ byThread: true }))).toEqual(['ALL', 'all']);
    expect(await readIn(A, load({ pinned: true }))).toEqual(['A', 'B', 'ALL']);
    expect(await readIn(A, load({ pinned: false }))).toEqual(['a', 'all', 'b']);
    expect(await readIn(B, load({ byThread: true, pinned: true }))).toEqual(['B', 'ALL']);
  });

  it('filters in the same way if none is pinned, and after a replace', async () => {
    const readIn = await start(TURNS.slice(3));
    const replacing: Read = (memory) => (memory.replace(TURNS), load({ byThread: true, pinned: true })(memory));

    expect(await readIn(B, load({ byThread: true }))).toEqual(['all', 'b']);
    expect(await readIn(B, load({ pinned: true }))).toEqual([]);
    expect(await readIn(B, replacing)).toEqual(['B', 'ALL']);
  });

  it('lists the newest waiting requests, by thread', async () => {
    const readIn = await start([]);

    expect(await readIn(A, waiting())).toEqual(['a1', 'all', 'a2', 'b']);
    expect(await readIn(A, waiting({ limit: 2 }))).toEqual(['a2', 'b']);
    expect(await readIn(A, waiting({ byThread: true }))).toEqual(['a1', 'all', 'a2']);
    expect(await readIn(A, waiting({ byThread: true, limit: 2 }))).toEqual(['all', 'a2']);
    expect(await readIn(undefined, waiting({ byThread: true }))).toEqual(['all']);
    expect(await readIn(A, waiting({ limit: 0 }))).toEqual([]);
  });
}

describe('the test kit', () =>
  filterTests(async (turns) => (threadId, read) => {
    const waiting = WAITING.map(([text, thread]) => ({ text, thread, author: { id: 'user-1' }, taint: [] }));
    return read(executionContext({ threadId, turns, waiting }).memory!);
  }));

/** For the text "read", a first step calls `steps.read` in place of all else. Any other text waits for an approval. */
async function start(openStore: () => Store) {
  const steps: { read?: Read; result?: unknown } = {};
  const agent = agentThat((text, context) => text !== 'hello' && source(context).approve({ body: 'May I?' }), {
    conversation: true,
  });
  const rig = await startStacked(
    openStore,
    { agents: [agent], conversations: { authorize: () => true } },
    (execution) =>
      execution.use(async function read({ input, memory }, next) {
        if (input.message.text !== 'read') return next();
        steps.result = await steps.read!(memory!);
      }),
  );
  return { rig, steps };
}

describeEachStore((newDatabase) => {
  filterTests(async (turns) => {
    const { rig, steps } = await start(newDatabase());
    async function readIn(threadId: Thread, read: Read) {
      steps.read = read;
      await rig.say({ threadId, text: 'read' });
      return steps.result;
    }
    await rig.say(...WAITING.map(([text, threadId]) => ({ text, threadId })));
    await readIn(undefined, async (memory) => memory.replace(turns));
    return readIn;
  });

  it('does not show a step that loads late someone who was erased since its run began', async () => {
    const { rig, steps } = await start(newDatabase());
    const from = (userId: string, text: string) => ({ author: { userId }, text, event: 'mention' as const });
    const [began, erased] = [gate(), gate()];
    await rig.say(from('ada', 'hello'), from('bo', 'hello'));
    steps.read = async (memory) => {
      began.open();
      await erased.opened;
      return (await memory.load()).map(({ messages }) => JSON.parse(messages[0]!.content as string).from.id);
    };
    await rig.send(from('cy', 'read'));
    await began.opened;
    await rig.engine.erase({ adapter: 'test', authorId: 'ada' });
    erased.open();
    await rig.engine.idle();

    expect(steps.result).toEqual(['bo']);
  });
});
