// A desk whose model, tools and posts can be held up, and which notes each thing that the bot does out of turn.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import { APICallError } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { postWithTimeout, type RunContext } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { defineTool } from 'chatlane/engine';
import { createTestAdapter, createTestClock } from 'chatlane/testing';
import { z } from 'zod';
import type { TestDatabase } from '../support/driver.js';
import { modelThat } from '../support/model.js';
import { mortal } from '../support/mortal.js';

export type Act = 'model' | 'tool' | 'post';
/** Why a run is made, and what it meets. Its name is its text. */
export interface Plan {
  name: string;
  chat: string;
  from: 'person' | 'staff' | 'trigger' | 'reminder';
  tool?: 'pay' | 'refund' | 'handOver' | 'remind';
  /** The model refuses it, until the owner retries the run. */
  fails?: boolean;
  /** Where it is held up, the first time. */
  slowIn?: Act;
  /** It has handed over, or had an approval decided, and so may go on in a pause. */
  mayGoOn?: boolean;
  /** When a reminder is due. */
  at?: number;
  toolCalls?: number;
  /** The platform got it in a pause. */
  cameInPause?: boolean;
}
type Worker = ReturnType<typeof mortal> & {
  bot: ReturnType<typeof createBot>;
  adapter: ReturnType<typeof createTestAdapter>;
};
/** `isRecorded` is set once a kill is no excuse for repeating it. */
type Post = { plan: Plan; text: string; worker: Pick<Worker, 'isDead'>; isRecorded?: boolean };
type Hold = { plan: Plan; act: Act; worker: Pick<Worker, 'isDead'>; release(): void };
/** `onTheirWay` are the acts that may have passed their check before the pause began. */
type Pause = { until: number; onTheirWay: Set<Act> };

export const CHATS = ['test:direct-1', 'test:direct-2'];
const PATIENCE_MS = 20_000;
const HALF_A_DAY = 12 * 60 * 60 * 1000;
const NAME = /\b[mstr]\d+\b/;

export async function startSeededDesk(database: TestDatabase, schema: string | undefined, size: number) {
  const clock = createTestClock();
  const plans = new Map<string, Plan>();
  const pauses = new Map<string, Pause>();
  const holds = new Set<Hold>();
  const posts: Post[] = [];
  const log: string[] = [];
  const violations: string[] = [];
  const seen = new Set<string>();
  const running = new AsyncLocalStorage<Plan>();
  const workers: Worker[] = [];
  const state = { isModelDown: false, isCalm: true };

  const isPaused = (chat: string) => (pauses.get(chat)?.until ?? 0) > clock.now();
  const addressOf = (threadId: string) => workers[0]!.bot.channel.to({ adapter: 'test', threadId });
  const held = () => [...holds].filter(({ worker }) => !worker.isDead);
  function violate(what: string) {
    violations.push(what);
    log.push(`!! ${what}`);
  }

  /** Learns from the store which chats are paused. */
  async function notePauses({ bot }: Pick<Worker, 'bot'>) {
    for (const { address, until } of await bot.engine.chats.paused()) {
      const chat = CHATS.find((chat) => addressOf(chat) === address)!;
      const onTheirWay = new Set<Act>(state.isCalm ? [] : ['model', 'tool', 'post']);
      pauses.set(chat, { onTheirWay, ...(isPaused(chat) && pauses.get(chat)), until: until.getTime() });
    }
  }

  function begin(act: Act, plan: Plan, what: string) {
    log.push(`  ${plan.name} ${act} ${what}`);
    if (plan.from === 'staff' || !isPaused(plan.chat)) return;
    if (plan.mayGoOn) seen.add(plan.tool === 'refund' ? 'goes on after an approval' : 'says goodbye');
    else if (!pauses.get(plan.chat)!.onTheirWay.delete(act)) violate(`${plan.name}: ${act} in a pause`);
  }

  async function holdUp(act: Act, plan: Plan, worker: ReturnType<typeof mortal>, signal?: AbortSignal) {
    if (plan.slowIn === act) {
      plan.slowIn = undefined;
      await new Promise<void>((resolve) => {
        const hold = { plan, act, worker, release: () => (holds.delete(hold), resolve()) };
        holds.add(hold);
        signal?.addEventListener('abort', hold.release);
      });
    }
    await worker.alive();
    signal?.throwIfAborted();
  }

  function modelOf(worker: ReturnType<typeof mortal>) {
    return new MockLanguageModelV3({
      async doGenerate(options) {
        const plan = running.getStore()!;
        await worker.alive();
        begin('model', plan, state.isModelDown ? 'is down' : '');
        if (state.isModelDown) {
          seen.add('model outage');
          throw new APICallError({ message: 'Away.', url: '', requestBodyValues: {}, statusCode: 503 });
        }
        await holdUp('model', plan, worker, options.abortSignal);
        if (plan.fails) throw new APICallError({ message: 'No.', url: '', requestBodyValues: {}, statusCode: 400 });
        const asked = options.prompt.findLastIndex(
          ({ role, content }) => role === 'user' && NAME.exec(JSON.stringify(content))?.[0] === plan.name,
        );
        const tool = options.prompt.slice(asked).some(({ role }) => role === 'tool') ? undefined : plan.tool;
        const answer = await modelThat(() => tool && [[tool, {}]]).doGenerate(options);
        return tool ? answer : { ...answer, content: [{ type: 'text', text: `${plan.name} answer` }] };
      },
    });
  }

  function toolsOf(worker: ReturnType<typeof mortal>) {
    const tool = (work: (plan: Plan, context: RunContext) => Promise<unknown>, more: object = {}) =>
      defineTool({
        description: 'A tool of the desk.',
        inputSchema: z.object({}),
        ...more,
        async execute(_, { context }) {
          const plan = running.getStore()!;
          await worker.alive();
          begin('tool', plan, plan.tool!);
          plan.toolCalls = (plan.toolCalls ?? 0) + 1;
          if (plan.toolCalls > 1 && !('repeatable' in more)) violate(`${plan.name}: its tool began twice`);
          await holdUp('tool', plan, worker);
          await work(plan, context);
          return 'ok';
        },
      });
    async function handOver(plan: Plan, context: RunContext) {
      // A kill may keep it from hearing that it has.
      plan.mayGoOn = true;
      await context.handOver().catch((error) => ((plan.mayGoOn = false), Promise.reject(error)));
      await notePauses(workers.find(({ store }) => store === worker.store)!);
      seen.add('handOver');
    }
    async function remind({ name, chat }: Plan, { schedule }: RunContext) {
      const [text, at] = [name.replace('m', 'r'), clock.now() + 20_000];
      await schedule({ at, text });
      if (!plans.has(text)) plans.set(text, { name: text, chat, from: 'reminder', at });
    }
    return {
      pay: tool(({ name }, { reply }) => reply(`${name} receipt`)),
      refund: tool(async () => {}, { trust: { guardWhenTainted: true } }),
      handOver: tool(handOver, { repeatable: true }),
      remind: tool(remind, { repeatable: true }),
    };
  }

  async function launch(): Promise<Worker> {
    const [worker, adapter] = [mortal(database, schema, clock), createTestAdapter()];
    const bot = createBot({
      adapters: [adapter],
      allowMessage: () => true,
      agent: { model: modelOf(worker), tools: toolsOf(worker), reply: 'text', stallMs: HALF_A_DAY },
      store: worker.store,
      clock: worker.clock,
      runTimeoutMs: HALF_A_DAY,
      outageMs: HALF_A_DAY,
      maxAttempts: 50,
      channel: { approvalUrl: () => '/approvals', defaultAddress: { adapter: 'test', threadId: 'test:staff' } },
      onError() {},
    });
    bot.execution.before('privateTools', function track(ctx, next) {
      const { text: name } = ctx.input.message;
      const plan = plans.get(name) ?? { name, chat: ctx.input.threadId, from: 'reminder' };
      plans.set(name, plan);
      return running.run(plan, next);
    });
    bot.outbound.replace('postWithTimeout', postWithTimeout({ timeoutMs: HALF_A_DAY }));
    bot.outbound.before('postWithTimeout', function watch(ctx, next) {
      const { post, message, target } = ctx;
      if (!CHATS.includes(target.threadId)) return next();
      const plan = plans.get(NAME.exec(message.body)?.[0] ?? '') ?? running.getStore()!;
      ctx.post = async (signal) => {
        await worker.alive();
        const earlier = posts.findLast((post) => post.plan === plan && post.text === message.body);
        const isExcused = earlier?.worker.isDead && !earlier.isRecorded;
        // A pause does not silence a run that has asked for an approval. So it repeats the word of that, if a kill cut it off.
        if (isExcused && message.body.includes('needs approval')) pauses.get(plan.chat)?.onTheirWay.add('post');
        begin('post', plan, message.body);
        if (earlier && message.body.startsWith(plan.name) && !isExcused) violate(`${message.body}: posted twice`);
        posts.push({ plan, text: message.body, worker });
        await holdUp('post', plan, worker);
        return post(signal);
      };
      return next();
    });
    // The bot itself would listen for signals, also once it is dead.
    await bot.engine.start();
    return Object.assign(worker, { bot, adapter });
  }

  /** The rows that should move without the test's doing. Null stands for a run that the crash guard keeps back. */
  async function unsettled(): Promise<(string | null)[]> {
    const now = clock.now();
    const rows = await database.query(`SELECT state, claims, request FROM queue, runs
      WHERE queue.seq = runs.seq AND (state IN ('ready', 'running') OR due_at <= ${now})
      UNION ALL SELECT 'a pause has run out', 0, NULL FROM pauses WHERE ends_at <= ${now}`);
    return rows.flatMap(({ state, claims, request }) => {
      const name = JSON.parse(request)?.input.message.text;
      if (state === 'running' && held().some(({ plan }) => plan.name === name)) return [];
      return state === 'running' && claims > 2 && held().length > 0 ? null : `${name} ${state}`;
    });
  }

  /** Waits until all that is left is held up, or waits for its time. False if the crash guard keeps a run back. */
  async function settle(): Promise<boolean> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const before = log.length;
      await setImmediate();
      if (workers.some(({ isBusy }) => isBusy)) continue;
      const rows = await unsettled();
      await setImmediate();
      if (!rows.some(Boolean) && log.length === before && !workers.some(({ isBusy }) => isBusy)) {
        state.isCalm = true;
        await notePauses(workers[0]!);
        for (const { onTheirWay } of pauses.values()) onTheirWay.clear();
        for (const post of posts)
          post.isRecorded ||=
            !post.worker.isDead && !held().some(({ plan, act }) => act === 'post' && plan === post.plan);
        return rows.length === 0;
      }
      if (Date.now() > deadline) throw new Error(`Stuck: ${rows.join()}`);
    }
  }

  for (let index = 0; index < size; index++) workers.push(await launch());
  const members = { clock, plans, pauses, posts, log, violations, seen, workers, state };
  return { ...members, isPaused, addressOf, held, violate, notePauses, launch, settle };
}
