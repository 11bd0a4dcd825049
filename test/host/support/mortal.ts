import type { Clock } from 'chatlane';
import type { Store } from 'chatlane/engine';
import { failStatements, type TestDatabase } from './driver.js';

/** A bot's store and clock, and a way to end it as SIGKILL would, but with no wait for a lease. `schema` is Postgres's. */
export function mortal(database: TestDatabase, schema: string | undefined, clock: Clock) {
  const real = database.openStore();
  const calls = new Set<Promise<unknown>>();
  const tickets = new Set<string>();
  let isDead = false;
  /** Code that awaits this goes no further once the worker is dead. */
  const alive = async () => isDead && new Promise(() => {});

  const store = new Proxy(real, {
    get:
      (_, name: keyof Store) =>
      (...args: unknown[]) => {
        if (isDead) return alive();
        const call = (real[name] as (...args: unknown[]) => any)(...args);
        if (!(call instanceof Promise)) return call;
        if (name === 'claim') call.then((claims) => claims.map(({ ticket }) => tickets.add(ticket)), Boolean);
        calls.add(call);
        return call.finally(() => (calls.delete(call), alive()));
      },
  });

  return {
    store,
    clock: {
      now: () => clock.now(),
      setTimeout: (callback, ms) => clock.setTimeout(() => isDead || callback(), ms),
    } satisfies Clock,
    alive,
    get isDead() {
      return isDead;
    },
    get isBusy() {
      return calls.size > 0;
    },
    /** What the store was doing gets done, and nobody hears of it. Its runs stay claimed. */
    async kill() {
      isDead = true;
      await Promise.allSettled(calls);
      const mend = failStatements(/claims = claims - 1 FROM/);
      await real.close().finally(mend);
      const own = `state = 'active' AND id = ANY ('{${[...tickets].join()}}')`;
      if (schema) await database.query(`UPDATE ${schema}_queue.job SET state = 'retry' WHERE ${own}`);
    },
  };
}
