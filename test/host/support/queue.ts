import type { Store } from 'chatlane/engine';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import type { Claim } from '../../../src/host/stores/claims.js';
import type { Ending } from '../../../src/host/stores/endings.js';
import type { NewRun } from '../../../src/host/stores/queue.js';
import type { NewTurn } from '../../../src/host/stores/turns.js';
import { until } from './rig.js';
import { sql } from './stores.js';

export type Schema = { connectionString: string; schema: string };
type RunOptions = { lane?: string; maxRuns?: number; agent?: string; text?: string };

export const NO_HOOKS = { wake() {}, halt() {}, setAlarm() {}, report() {} };
export const DONE = { status: 'done', now: 100, attempts: 1 } as const;
export const FAILED = { ...DONE, status: 'failed' } as const;
export const APPROVED = { status: 'approved', at: 50 } as const;
export const waitingFor = (id: string): Ending => ({ ...DONE, status: 'waiting', dueAt: 500, approvalIds: [id] });

export const idsOf = (runs: { id: string }[]) => runs.map(({ id }) => id);
export const named = (prefix: string, count: number, from = 1) =>
  Array.from({ length: count }, (_, index) => `${prefix}${from + index}`);
/** A run's sender is its id up to any "-". */
export const senderOf = (id: string) => id.split('-')[0]!;

/** Unless a lane is given, it has one of its own. */
export function newRun(id: string, { lane = id, maxRuns = 1, agent = 'agent', text = '' }: RunOptions = {}): NewRun {
  const message = { id, text, author: { id: senderOf(id) } };
  const input = { adapter: 'test', event: 'mention', threadId: lane, channelId: 'group', message };
  const request = { agent, channel: 'chat', address: lane, input };
  return { id, lane: `${agent}:${lane}`, maxRuns, createdAt: 1, request: request as never };
}

export const newTurn = (conversation: string, content: string, keep: number): NewTurn => ({
  conversation,
  keep,
  data: { messages: [{ role: 'user', content }], taint: [] },
  sender: { adapter: 'test', authorId: 'ada' },
});

/** Opens a store with no engine, for a test that plays the worker itself. */
export async function openQueue(store: Store, agent = 'agent') {
  const woken: (string | undefined)[] = [];
  await store.open({ ...NO_HOOKS, wake: (agent) => void woken.push(agent) }, { guest: false });
  onTestFinished(() => store.close());
  const claim = (limit = 10) => store.claim(agent, limit, 10);
  return {
    store,
    claim,
    /** The arguments of the `wake` hook. */
    woken,
    /** Waits until the store has next looked for what other processes wrote. */
    looked() {
      woken.length = 0;
      return until(() => woken.includes(undefined));
    },
    /** Claims the next run, which has to be there. */
    next: async () => (await claim(1))[0] as Claim,
    async add(ids: string[], options?: RunOptions) {
      for (const id of ids) await store.add(newRun(id, { agent, ...options }));
    },
    ask: (id: string, runId = id, body = '', expiresAt = 500) =>
      store.addApproval({ id, runId, askedAt: 10, expiresAt, question: { body } } as never),
    erase: (authorId: string) =>
      store.erasePerson({ adapter: 'test', authorId, now: 100, direct: { addresses: [], conversations: [] } }),
    /** Cancels a sender's runs in all lanes. */
    cancelFrom: (authorId: string, key = authorId, now = 100) =>
      store.cancelFrom({ channel: 'chat', adapter: 'test', channelId: 'group', authorId, key } as never, now, 1000),
    contentsOf: async (conversation: string) =>
      (await store.turns(conversation)).map(({ data }) => JSON.parse(data).messages[0].content),
    /** Executes runs one at a time, and returns their ids. */
    async serve(most = Infinity) {
      const served: string[] = [];
      while (served.length < most) {
        const [run] = await claim(1);
        if (!run) break;
        served.push(run.id);
        await store.settle(run, DONE);
      }
      return served;
    },
  };
}

export type Queue = Awaited<ReturnType<typeof openQueue>>;

export const rowsOf = async ({ connectionString, schema }: Schema, text: string) =>
  (await sql(connectionString, text.replaceAll('$schema', schema))).rows;

/** Keeps the locks that a statement takes, until the function that it returns is called. */
export async function holdLocks({ connectionString, schema }: Schema, text: string) {
  const client = new pg.Client(connectionString);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`BEGIN; ${text.replaceAll('$schema', schema)}`);
  return () => client.query('ROLLBACK');
}

/** How many connections wait for a lock that is held on behalf of this schema. */
export async function countBlocked(options: Schema): Promise<number> {
  const [{ count }] = await rowsOf(
    options,
    `SELECT count(*)::int FROM pg_stat_activity WHERE pg_blocking_pids(pid) && ARRAY(
       SELECT pid FROM pg_locks JOIN pg_class ON pg_class.oid = relation WHERE relnamespace = '$schema'::regnamespace)`,
  );
  return count;
}

/** Starts a call, and waits until it has ended or one more connection waits for a lock. */
export async function begin<T>(options: Schema, call: () => Promise<T>): Promise<{ result: Promise<T> }> {
  const before = await countBlocked(options);
  const result = call();
  let hasEnded = false;
  const end = () => (hasEnded = true);
  result.then(end, end);
  await until(async () => hasEnded || (await countBlocked(options)) > before);
  return { result };
}
