// TAKEOVER_SEEDS=200 plays more stories, and TAKEOVER_FIRST_SEED=17 begins with that one.
import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { seeded } from '../../soak/traffic.js';
import { postgresDatabase, sqliteDatabase, type TestDatabase } from '../support/driver.js';
import { describePostgres } from '../support/stores.js';
import { CHATS, type Plan, startSeededDesk } from './seeded-desk.js';

const FIRST_SEED = Number(process.env.TAKEOVER_FIRST_SEED ?? 1);
const MOVES = 70;
const EVENTS = [
  ...['model', 'tool', 'post'].map((act) => `pause during a ${act}`),
  'pause amid work',
  'resume',
  'pause runs out',
  "staff's words",
  "staff's words pass a run that hangs",
  'handOver',
  'says goodbye',
  'goes on after an approval',
  'retry in a pause',
  'reminder waits',
  'trigger waits',
  'model outage',
  'kill during a tool',
  'kill during a post',
  'kill amid work',
  'answered after a pause',
];

/** Plays one story, and adds what happened in it to `events`. */
async function play(seed: number, database: TestDatabase, schema: string | undefined, events: Set<string>) {
  const desk = await startSeededDesk(database, schema, schema ? 2 : 1);
  const { clock, plans, pauses, posts, log, seen, workers, state, isPaused, addressOf, held, violate } = desk;
  const random = seeded(Math.imul(seed, 0x9e3779b1));
  const pick = <T>(all: readonly T[]) => all[Math.floor(random() * all.length)]!;
  const engine = () => pick(workers).bot.engine;
  const isAnswered = ({ name }: Plan) => posts.some(({ text }) => text === `${name} answer`);
  const plansOf = (chat: string, ...from: Plan['from'][]) =>
    [...plans.values()].filter((plan) => plan.chat === chat && from.includes(plan.from));
  let lastId = 0;

  function plan(from: Plan['from'], chat: string, more: Partial<Plan>): Plan {
    const name = `${from === 'person' ? 'm' : from[0]}${++lastId}`;
    plans.set(name, { name, chat, from, cameInPause: isPaused(chat), ...more });
    log.push(`  ${name} ${JSON.stringify(more)}`);
    return plans.get(name)!;
  }

  /** Settles, and checks that staff's words have waited for nothing but a post. */
  async function settle() {
    if (!(await desk.settle())) return;
    for (const chat of CHATS) {
      if (held().some(({ plan, act }) => plan.chat === chat && act === 'post')) continue;
      const late = plansOf(chat, 'staff').find((plan) => !posts.some((post) => post.plan === plan));
      if (late) violate(`${late.name}: staff's words wait`);
    }
  }

  /** Whoever ends a pause cannot know what a run that is at work has seen of it. So these two settle first. */
  async function resume(chat: string) {
    await settle();
    if (isPaused(chat)) seen.add('resume');
    pauses.delete(chat);
    state.isCalm = false;
    await engine().chats.resume(addressOf(chat));
  }
  async function wait(ms: number) {
    await settle();
    const paused = CHATS.filter(isPaused);
    state.isCalm = false;
    await clock.advance(ms);
    if (!paused.every(isPaused)) seen.add('pause runs out');
    await settle();
    for (const plan of plans.values())
      if (plan.at! <= clock.now() && isPaused(plan.chat) && !isAnswered(plan)) seen.add('reminder waits');
  }

  const moves = {
    async write(chat: string) {
      const tool = pick([undefined, undefined, 'pay', 'pay', 'refund', 'handOver', 'remind', 'remind'] as const);
      const slowIn = pick([undefined, 'model', 'tool', 'tool', 'post'] as const);
      const { name } = plan('person', chat, { tool, slowIn, fails: random() < 0.2 });
      const { bot, adapter } = pick(workers);
      expect((await bot.channel.in!(adapter.request({ id: name, text: name, threadId: chat }))).status).toBe(200);
    },
    async pause(chat: string, forMs = pick([10_000, 10_000, 45_000, 600_000])) {
      const worker = pick(workers);
      for (const { plan, act } of held())
        if (plan.chat === chat && plan.from !== 'staff' && !isPaused(chat)) seen.add(`pause during a ${act}`);
      if (!state.isCalm) seen.add('pause amid work');
      await worker.bot.engine.chats.pause(addressOf(chat), { forMs });
      await desk.notePauses(worker);
      expect(isPaused(chat)).toBe(true);
    },
    async say(chat: string) {
      const { name } = plan('staff', chat, { slowIn: pick([undefined, undefined, 'post'] as const) });
      const hangs = held().some(({ plan, act }) => plan.chat === chat && act !== 'post');
      seen.add(hangs ? "staff's words pass a run that hangs" : "staff's words");
      await engine().chats.say(addressOf(chat), name, { key: name });
      await desk.notePauses(pick(workers));
    },
    async trigger(chat: string) {
      const { name } = plan('trigger', chat, { slowIn: pick([undefined, 'model'] as const) });
      if (isPaused(chat)) seen.add('trigger waits');
      await engine().trigger({ agent: 'assistant', address: addressOf(chat), text: name, key: name });
    },
    resume,
    async wait() {
      state.isModelDown &&= random() < 0.3;
      await wait(pick([2000, 12_000, 25_000, 50_000]));
    },
    release: async () => pick(held())?.release(),
    outage: async () => void (state.isModelDown = true),
    async decide() {
      for (const { id, runId } of await engine().approvals.list()) {
        plans.get((await engine().runs.get(runId))!.input.message.text)!.mayGoOn = true;
        // A pause may have withdrawn it meanwhile.
        await engine().approvals[pick(['approve', 'approve', 'deny'] as const)](id).catch(Boolean);
      }
    },
    async retry() {
      for (const { id, input } of await engine().runs.list({ status: 'failed' })) {
        if (isPaused(input.threadId)) seen.add('retry in a pause');
        log.push(`  ${input.message.text} is retried`);
        plans.get(input.message.text)!.fails = false;
        await engine().runs.retry(id);
      }
    },
    /** Chance alone seldom has a pause meet these. */
    async pauseAndGoOn() {
      await settle();
      const runs = await engine().runs.list({ limit: 1000 });
      const run = pick(runs.filter(({ status, dueAt }) => status === 'failed' || status === 'waiting' || dueAt));
      if (!run) return;
      await moves.pause(run.input.threadId, 45_000);
      state.isCalm = false;
      await (run.dueAt ? wait(25_000) : run.status === 'failed' ? moves.retry() : moves.decide());
    },
    async kill() {
      const worker = workers.find((one) => one === held()[0]?.worker) ?? pick(workers);
      for (const hold of held()) if (hold.worker === worker) seen.add(`kill during a ${hold.act}`);
      if (!state.isCalm) seen.add('kill amid work');
      state.isCalm = false;
      await worker.kill();
      workers[workers.indexOf(worker)] = await desk.launch();
    },
  };
  const weights = { write: 10, pause: 3, pauseAndGoOn: 3, say: 3, trigger: 1, resume: 6, wait: 3, release: 4 };
  const deck = Object.entries({ ...weights, outage: 1, decide: 1, retry: 1, kill: 2 }).flatMap(([move, weight]) =>
    Array<keyof typeof moves>(weight).fill(move as keyof typeof moves),
  );

  /** Mends everything, and plays on until no run is left. */
  async function finish() {
    state.isModelDown = false;
    for (let round = 0; round < 100; round++) {
      for (const hold of held()) hold.release();
      await moves.decide();
      await moves.retry();
      for (const chat of CHATS) await resume(chat);
      await settle();
      const runs = await engine().runs.list({ limit: 1000 });
      if (runs.every(({ status }) => status === 'done') && !CHATS.some(isPaused)) return;
      if (held().length === 0) await wait(50_000);
    }
    throw new Error('Some runs never end.');
  }

  function checkEnd(chat: string) {
    const said = posts.filter(({ plan }) => plan.chat === chat && plan.from === 'staff').map(({ text }) => text);
    const written = plansOf(chat, 'staff').map(({ name }) => name);
    // A repeat has been judged when it was posted.
    if (said.filter((text, index) => text !== said[index - 1]).join() !== written.join())
      violate(`staff wrote ${written.join()}, and the chat got ${said.join()}`);

    const last = plansOf(chat, 'person', 'staff').at(-1);
    if (last?.from === 'person' && !isAnswered(last)) violate(`${last.name}: the last message is unanswered`);
    for (const plan of plansOf(chat, 'person'))
      if (plan.cameInPause && isAnswered(plan)) seen.add('answered after a pause');
    for (const plan of plansOf(chat, 'reminder', 'trigger')) if (!isAnswered(plan)) violate(`${plan.name}: never ran`);
  }

  try {
    for (let count = 0; count < MOVES; count++) {
      const move = pick(deck);
      const telling = { pause: held().map(({ plan }) => plan.chat), resume: CHATS.filter(isPaused) }[move as string];
      const chat = pick(telling?.length ? telling : CHATS);
      log.push(`${move} ${chat} at ${(clock.now() % 86_400_000) / 1000}${state.isCalm ? '' : ', in haste'}`);
      if (move !== 'pause' && move !== 'kill') state.isCalm = false;
      await moves[move](chat);
      state.isCalm = false;
      // The next move comes when all is calm, or in the midst of what this one has set off.
      if (random() < 0.7) await settle();
      else for (let turns = pick([0, 1, 2, 4, 8]); turns > 0; turns--) await setImmediate();
    }
    log.push('finish');
    await finish();
    for (const chat of CHATS) checkEnd(chat);
  } catch (error) {
    violate((error as Error).stack!);
  } finally {
    for (const worker of workers) await worker.kill();
  }
  expect([...new Set(desk.violations)], `Seed ${seed}:\n${log.join('\n')}\n`).toEqual([]);
  for (const event of seen) events.add(event);
}

function playStories(stories: number, open: () => [TestDatabase, schema?: string]) {
  const events = new Set<string>();
  const seeds = Array.from({ length: Number(process.env.TAKEOVER_SEEDS ?? stories) }, (_, at) => FIRST_SEED + at);
  function playNew(seed: number) {
    const [database, schema] = open();
    return play(seed, database, schema, events);
  }

  it.each(seeds)("keeps the bot silent in a pause, staff's words in order, and nobody waiting: seed %i", playNew);
  // What a move hits depends on timing too, so those stories may have missed something.
  it('meets each kind of event, in more stories if need be', async () => {
    const missing = () => EVENTS.filter((event) => !events.has(event));
    for (let seed = 1001; seed <= 1030 && missing().length > 0; seed++) await playNew(seed);

    expect(missing()).toEqual([]);
  });
}

describe('SQLite', { timeout: 120_000 }, () => playStories(10, () => [sqliteDatabase()]));

describePostgres('Postgres', (newSchema) =>
  describe('with two workers', { timeout: 120_000 }, () =>
    playStories(4, () => {
      const options = newSchema();
      return [postgresDatabase(options), options.schema];
    }),
  ),
);
