import { join } from 'node:path';
import { startPostgres } from '../test/host/support/postgres.js';
import { postWebhooks } from './support/load.js';
import { checkCount, inTempFolder } from './support/measure.js';
import { interleave, print } from './support/rounds.js';
import { type Side, startSide } from './support/side.js';

/** The smaller size of `heap`, `reports` and `growth`. The larger is ten times as many. */
const RUNS = Number(process.env.BENCH_RUNS ?? 100_000);
const [fewer, few, many] = [RUNS / 10, RUNS, RUNS * 10].map((count) => count.toLocaleString('en')) as [
  string,
  string,
  string,
];

/** One round of a side, always in the same process. */
function rounds(file: string, name: string, ...args: unknown[]) {
  const side = startSide(file);
  return () => side.call(name, ...args);
}

async function withPostgres(work: (newSchema: () => object) => Promise<void>) {
  const server = startPostgres();
  let schemas = 0;
  await work(() => ({ connectionString: server.url, schema: `bench_${++schemas}` })).finally(server.remove);
}

export async function intake() {
  const ratio = await interleave({
    'default stack': rounds('intake', 'chatlane'),
    'with five more steps': rounds('intake', 'chatlane', 5),
    'Chat SDK processMessage': rounds('intake', 'chatSdk'),
  });
  ratio('default stack', 'Chat SDK processMessage', '2×');
  ratio('with five more steps', 'default stack', '0.85×');

  const both = startSide('intake');
  const fresh = await interleave({
    'default stack, rounds of 10,000': () => both.call('chatlane', 0, 10_000),
    'Chat SDK, in the same process': () => both.call('chatSdk', 10_000),
  });
  fresh('default stack, rounds of 10,000', 'Chat SDK, in the same process', '2×');
}

export async function webhooks() {
  for (const name of ['telegram', 'slack', 'whatsapp', 'discord']) {
    const ratio = await interleave({
      [`${name}: chatlane`]: rounds('webhooks', 'chatlane', name),
      [`${name}: bare adapter`]: rounds('webhooks', 'bareAdapter', name),
    });
    ratio(`${name}: chatlane`, `${name}: bare adapter`, '2×');
  }
}

export async function http() {
  const COUNT = 16_000;
  function serving(name: string, stores: boolean, ...args: unknown[]) {
    const side = startSide('servers');
    return () =>
      inTempFolder(async (folder) => {
        const url = await side.call(name, ...(stores ? [join(folder, 'bot.sqlite'), ...args] : []));
        const rate = await postWebhooks(url, COUNT);
        checkCount(await side.call('stop'), COUNT);
        return rate;
      });
  }
  const ratio = await interleave({
    'chatlane, storing': serving('chatlane', true, true),
    'chatlane, storing and executing': serving('chatlane', true),
    'grammY, one commit each': serving('grammy', true),
    'grammY, storing nothing': serving('grammy', false),
  });
  ratio('chatlane, storing', 'grammY, one commit each', 'above 1×');
  ratio('chatlane, storing and executing', 'grammY, one commit each', '1.5×');
  ratio('chatlane, storing', 'grammY, storing nothing');
}

export async function dispatch() {
  const ratio = await interleave({
    'group commit': rounds('dispatch', 'chatlane'),
    'the same store, one commit each': rounds('dispatch', 'chatlane', true),
    'a plain table, one commit each': rounds('dispatch', 'plainTable'),
  });
  ratio('group commit', 'the same store, one commit each', '8×');
  ratio('group commit', 'a plain table, one commit each');
}

export function postgres() {
  const COUNT = 5000;
  return withPostgres(async (newSchema) => {
    function working(what: 'Runs' | 'Jobs', processes: number) {
      const workers = Array.from({ length: processes }, () => startSide('postgres'));
      return async () => {
        const database = newSchema();
        await workers[0]!.call(`queue${what}`, database, COUNT);
        const tallies = await Promise.all(workers.map((worker) => worker.call(`execute${what}`, database)));
        checkCount(
          tallies.reduce((sum, { count }) => sum + count, 0),
          COUNT,
        );
        const ms = Math.max(...tallies.map(({ to }) => to)) - Math.min(...tallies.map(({ from }) => from));
        return COUNT / (ms / 1000);
      };
    }
    const ratio = await interleave({
      'chatlane, one worker': working('Runs', 1),
      'pg-boss, one worker': working('Jobs', 1),
      'chatlane, two workers': working('Runs', 2),
      'pg-boss, two workers': working('Jobs', 2),
    });
    ratio('chatlane, one worker', 'pg-boss, one worker', '0.5×');
    ratio('chatlane, two workers', 'pg-boss, two workers', '0.5×');
  });
}

export async function heap() {
  for (const name of ['telegram', 'slack']) {
    await inTempFolder(async (folder) => {
      const side = startSide('long-run');
      await side.call('startBot', name, join(folder, 'bot.sqlite'));
      const heapAfter = (count: number) => side.call('take', count).then(() => side.call('heap'));
      const [early, late] = [await heapAfter(RUNS), await heapAfter(RUNS * 9)];
      await side.kill();
      print(`${name}: heap after ${few} messages, and after ${many}`, `${early.toFixed(1)} MB, ${late.toFixed(1)} MB`);
    });
  }
}

export function reports() {
  return inTempFolder(async (folder) => {
    const [small, large] = [startSide('reports'), startSide('reports')];
    const [smallPath, largePath] = [join(folder, 'small'), join(folder, 'large')];
    async function compare(name: string, method: string, ofSmall: string, ofLarge = ofSmall) {
      const ratio = await interleave({
        [`${name}, ${few}`]: () => small.call(method, ofSmall),
        [many]: () => large.call(method, ofLarge),
      });
      ratio(`${name}, ${few}`, many, '2× at most');
    }

    const [names] = await Promise.all([
      small.call('start', smallPath, RUNS),
      large.call('start', largePath, RUNS * 10),
    ]);
    for (const name of names as string[]) await compare(name, 'ask', name);
    await Promise.all([small.call('addApprovals', smallPath), large.call('addApprovals', largePath)]);
    await compare('approvals page, 1 run in 50 waiting', 'ask', 'approvals page');
    await compare('start, 1 run in 50 waiting', 'restart', smallPath, largePath);
  });
}

export function growth() {
  return inTempFolder(async (folder) => {
    async function taking(file: string, chats: number, stored: number) {
      const side = startSide('long-run');
      await side.call('startOnTrivialAdapter', join(folder, file), chats);
      await side.call('take', stored);
      return () => side.call('take', 5000);
    }
    const ratio = await interleave({
      [`${few} runs stored`]: await taking('small', 1000, RUNS),
      [`${many} runs stored`]: await taking('large', 1000, RUNS * 10),
      [`${fewer} chats`]: await taking('few', RUNS / 10, RUNS),
      [`${few} chats`]: await taking('many', RUNS, RUNS),
    });
    ratio(`${few} runs stored`, `${many} runs stored`, 'below 1.5×');
    ratio(`${fewer} chats`, `${few} chats`, 'below 1.5×');
  });
}

export function recovery() {
  async function started(database: object): Promise<Side> {
    const side = startSide('recovery');
    await side.call('start', database);
    return side;
  }
  async function heapOnStart(database: object, queued: number): Promise<string> {
    const before = await started(database);
    await before.call('dispatch', queued);
    await before.kill();
    const after = await started(database);
    await after.call('untilRunning');
    const heap = await after.call('heap');
    await after.kill();
    return `${heap.toFixed(1)} MB`;
  }

  return withPostgres(async (newSchema) => {
    for (const queued of [1000, 100_000]) {
      const label = `heap after a start with ${queued.toLocaleString('en')} queued runs`;
      print(`SQLite: ${label}`, await inTempFolder((folder) => heapOnStart({ path: join(folder, 'runs') }, queued)));
      print(`Postgres: ${label}`, await heapOnStart(newSchema(), queued));
    }

    const seconds = [];
    for (let round = 0; round < 3; round++) {
      const database = newSchema();
      const doomed = await started(database);
      await doomed.call('dispatch', 1);
      await doomed.call('untilRunning');
      const heir = await started(database);
      await doomed.kill();
      const killedAt = performance.now();
      await heir.call('untilRunning');
      seconds.push(((performance.now() - killedAt) / 1000).toFixed(1));
      await heir.kill();
    }
    print("Postgres: a killed worker's chat resumes after", `${seconds.join(', ')} s, target 15 s`);
  });
}
