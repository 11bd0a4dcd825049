import { createApprovals } from './approvals.js';
import { createCancelling } from './cancelling.js';
import { createChatList } from './chat-list.js';
import { createChatState } from './chat-state.js';
import { type Claim, createClaims } from './claims.js';
import type { Connection, Database, Driver, Role } from './driver.js';
import { createErasure } from './erasure.js';
import { createJournal } from './journal.js';
import type { Shared, StoreHooks } from './lanes.js';
import { createMessages } from './messages.js';
import { createPauses } from './pauses.js';
import { createPruning } from './pruning.js';
import { createQuestions } from './questions.js';
import { createQueue } from './queue.js';
import { Ranks } from './ranks.js';
import { createRunless } from './runless.js';
import { createRuns } from './runs.js';
import { createStats } from './stats.js';
import { createTurns } from './turns.js';
import { createUpdates } from './updates.js';
import { createValueRows } from './values.js';
import { Watch } from './watch.js';

/**
 * Where an engine keeps its runs.
 * Get one from `createMemoryStore`, `createSqliteStore` or `createPostgresStore`: the methods are not public API.
 */
export interface Store extends ReturnType<typeof createTables> {
  /** Loads the driver, and touches no database. */
  check(): Promise<unknown>;
  open(hooks: StoreHooks, role: Role): Promise<void>;
  /** Once `hurry` aborts, it waits for no server. */
  close(hurry?: AbortSignal): Promise<void>;
  /** Has the `halt` hook hear what other processes did to a run until now. Returns nothing if none has written. */
  catchUp(claim: Claim): Promise<unknown> | undefined;
  /** Rids the store's files of what was deleted from them, where it can. */
  scrub(): Promise<void>;
}

type Open = { connection?: Connection; watch?: Watch };

const NO_HOOKS: StoreHooks = { wake() {}, halt() {}, setAlarm() {}, report() {} };

/** `database` returns the open one, or throws. */
export function share(database: () => Database): Shared {
  return {
    hooks: NO_HOOKS,
    ranks: new Ranks(),
    read: (sql, values) => database().read(sql, values),
    write: (sql, values) => database().write(sql, values),
    transaction: (statements) => database().transaction(statements),
    get jobs() {
      return database().jobs;
    },
  };
}

export function createTables(shared: Shared, claimed = new Set<Claim>()) {
  return {
    ...createQueue(shared),
    ...createClaims(shared, claimed),
    ...createCancelling(shared),
    ...createRuns(shared),
    ...createChatList(shared),
    ...createChatState(shared),
    ...createPruning(shared),
    ...createStats(shared),
    ...createMessages(shared),
    ...createRunless(shared),
    ...createJournal(shared),
    ...createApprovals(shared),
    ...createQuestions(shared),
    ...createTurns(shared),
    ...createPauses(shared),
    ...createValueRows(shared),
    ...createUpdates(shared),
    ...createErasure(shared, claimed),
  };
}

/** A store on a database that other processes may use too. */
export function createStore(driver: Driver): Store {
  let state: Open | undefined;
  const claimed = new Set<Claim>();
  const shared = share(connection);

  function connection(): Connection {
    if (!state?.connection) throw new Error(`The ${driver.name} store is closed.`);
    return state.connection;
  }

  return {
    ...createTables(shared, claimed),
    check: () => driver.load(),
    async open(hooks, role) {
      if (state) throw new Error('Another engine has this store open. Give each engine a store of its own.');
      const opening: Open = (state = {});
      try {
        opening.connection = await driver.connect(role, hooks.report);
      } catch (error) {
        state = undefined;
        throw error;
      }
      shared.hooks = hooks;
      shared.ranks.aligned.clear();
      if (!role.guest) opening.watch = new Watch(shared, opening.connection, claimed);
    },
    async close(hurry) {
      const closing = state;
      state = undefined;
      claimed.clear();
      closing?.watch?.stop();
      await closing?.connection?.close(hurry);
    },
    catchUp: (claim) => state?.watch?.catchUp(claim),
    scrub: async () => connection().scrub?.(),
  };
}
