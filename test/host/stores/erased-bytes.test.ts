import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { createSqliteStore } from 'chatlane/sqlite';
import { expect, it, onTestFinished } from 'vitest';
import { gate } from '../../support/channel.js';
import { loadSqliteFormatOne } from '../support/format-1.js';
import { runProgram } from '../support/program.js';
import { agentThat, source, startRig, until } from '../support/rig.js';
import { tempFolder } from '../support/stores.js';
import { formatOneBot } from './format-1/bot.js';

const ada = { userId: 'id-Ada', fullName: 'Ada Lovelace' };
const ADA = { adapter: 'test', authorId: ada.userId };

/** Searched by another process: closing a file here would drop this one's locks on it. */
function foundIn(path: string, ...texts: string[]) {
  const files = readdirSync(dirname(path)).map((name) => join(dirname(path), name));
  return texts.filter((text) => spawnSync('grep', ['-qaF', text, ...files]).status === 0);
}

async function eraseByScript(path: string) {
  const { code, output } = await runProgram('test/host/support/script.ts', [
    JSON.stringify({ database: { path }, erase: ADA }),
  ]).ended;
  expect(code, output).toBe(0);
  return JSON.parse(output);
}

it.each(['the bot', 'a script beside it'])(
  'leaves no byte of what a person wrote, long ago or just now, once %s has erased them',
  async (eraser) => {
    const path = join(tempFolder(), 'runs.sqlite');
    const store = createSqliteStore({ path });
    const began = gate<{ runId: string; signal: AbortSignal }>();
    const agent = agentThat(
      async (text, context) => {
        await source(context).emit({ body: text.slice(0, 20) });
        if (text === 'secret-running') await new Promise(() => began.open(context));
      },
      { conversation: true },
    );
    const conversations = { authorize: () => true, maxMessages: 4 };
    const rig = await startRig(() => store, { agents: [agent], conversations, retentionMs: 1000 });
    await rig.say({ author: ada, event: 'mention', text: 'secret-pruned '.repeat(280) });
    for (let index = 0; index < 20; index++) await rig.say({ event: 'mention', text: `public ${index}` });
    await rig.advance(60_000);
    await until(async () => (await rig.engine.runs.list()).length === 0);
    await rig.restart();
    await rig.say({ author: ada, text: 'secret-done' });
    await rig.send({ author: ada, text: 'secret-running' });
    const { runId, signal } = await began.opened;
    const traces = ['secret-pruned', 'secret-done', 'secret-running', 'Lovelace', 'id-Ada'];
    expect(foundIn(path, ...traces)).toEqual(traces);

    const erased = await (eraser === 'the bot' ? rig.engine.erase(ADA) : eraseByScript(path));
    await until(() => signal.aborted);
    await store.record(runId, 'test', { kind: 'once', position: 'late', value: 'secret-late' });
    await rig.say('still up');

    expect(erased).toEqual({ runs: 2, turns: 1, files: 0 });
    expect(foundIn(path, 'secret', ...traces, 'public 19')).toEqual(['public 19']);
    expect(rig.texts().at(-1)).toBe('still up');
  },
);

it('leaves no byte of what format 1 stored or had deleted', async () => {
  const { path } = loadSqliteFormatOne();
  new Database(path).exec("DELETE FROM runs WHERE request LIKE '%Grüße%'; DELETE FROM turns WHERE seq = 2").close();
  const traces = ['Ada', 'milk', 'Grüße', '"tea', 'refund 40', 'between emits', 'Out of ink'];
  expect(foundIn(path, ...traces)).toEqual(traces);

  await eraseByScript(path);
  expect(foundIn(path, ...traces, 'coffee')).toEqual(['coffee']);
});

it('waits for a reader that still needs the log', async () => {
  const { path } = loadSqliteFormatOne();
  const { engine } = formatOneBot(createSqliteStore({ path }), {});
  await engine.stats();
  const reader = new Database(path).exec('BEGIN; SELECT * FROM runs');
  onTestFinished(() => void reader.close());
  setTimeout(() => reader.exec('COMMIT'), 500);

  await engine.erase(ADA);
  expect(foundIn(path, 'milk', 'coffee')).toEqual(['coffee']);
});
