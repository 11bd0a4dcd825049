import { randomUUID } from 'node:crypto';
import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { agentThat, defaultChannel, runRequest, trivialAdapter } from '../support/bots.js';
import { heapMegabytes, ratePerSecond } from '../support/measure.js';

type Database = { path: string } | { connectionString: string; schema: string };

let engine: Engine;
let onRun: () => void;
const running = new Promise<void>((resolve) => (onRun = resolve));

/** Starts an engine whose runs never end. */
export async function start(database: Database) {
  const store = 'path' in database ? createSqliteStore(database) : createPostgresStore(database);
  const agents = [agentThat(() => new Promise(() => onRun()))];
  engine = new Engine({ store, agents, channels: [defaultChannel(trivialAdapter())] });
  await engine.start();
}

export const dispatch = (count: number) =>
  ratePerSecond(count, (index) => engine.dispatch(runRequest(randomUUID(), index % 1000)));
export const untilRunning = () => running;
export const heap = heapMegabytes;
