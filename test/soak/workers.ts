import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { OPTIMIZE_LATE } from '../support/node-flags.js';

const SECRET = 'soak-secret';

/** `asked` holds staff's requests that it has not answered, by their tickets. */
type Worker = { child: ChildProcess; life: number; url?: string; asked: Map<number, (done: boolean) => void> };
type Report = { url: string } | { began: string } | { aborted: string } | { ticket: number; done: boolean };

/** How and when the soak ended a process. */
export type Ending = { cause: 'kill' | 'stop'; at: number };

/** Bot processes, each replaced when it ends. `life` numbers them. */
export function startWorkers(count: number, settings: object, program: string) {
  const workers: Worker[] = [];
  const agent = new Agent({ keepAlive: true });
  const seen = {
    ended: new Map<number, Ending>(),
    /** The life that has begun the call of each update, and the hanging calls that were aborted. */
    began: new Map<string, number>(),
    aborted: new Set<string>(),
    crashes: [] as string[],
    failedStarts: 0,
    staffCutOff: 0,
  };
  let [lives, deliveries, stopping] = [0, 0, false];

  function launch(place: number) {
    const life = ++lives;
    const argument = JSON.stringify({ ...settings, life, secretToken: SECRET });
    const child = fork(program, [argument], { execArgv: OPTIMIZE_LATE, silent: true });
    const worker: Worker = (workers[place] = { child, life, asked: new Map() });
    let output = '';
    for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += data));
    child.on('message', (report: Report) => {
      if ('url' in report) return void (worker.url = report.url);
      if ('began' in report) return void seen.began.set(report.began, life);
      if ('aborted' in report) return void seen.aborted.add(report.aborted);
      worker.asked.get(report.ticket)?.(report.done);
      worker.asked.delete(report.ticket);
    });
    child.on('close', (code) => {
      seen.staffCutOff += worker.asked.size;
      for (const resolve of worker.asked.values()) resolve(false);
      if (stopping) return;
      // A start may fail in an outage of the store, and the first starts meet none.
      const cause = seen.ended.get(life)?.cause;
      if (!cause && !worker.url && life > count) seen.failedStarts++;
      else if (!cause || (cause === 'stop' && code !== 0)) seen.crashes.push(output);
      launch(place);
    });
  }
  for (let place = 0; place < count; place++) launch(place);

  const childOf = (life: number) => workers.find((worker) => worker.life === life)?.child;

  function nextUp(): Worker | undefined {
    const up = workers.filter(({ url }) => url);
    return up[deliveries++ % up.length];
  }

  return {
    seen,
    anyUp: () => workers.some(({ url }) => url),
    /** Resolves once the process has gone. One that is stopping still gets webhooks. */
    async end(life: number, cause: Ending['cause']) {
      const child = childOf(life);
      seen.ended.set(life, { cause, at: Date.now() });
      if (child?.kill(cause === 'kill' ? 'SIGKILL' : 'SIGTERM')) await once(child, 'close');
    },
    /** Makes each run that the process is executing reach `runTimeoutMs`. */
    timeOut: (life: number) => childOf(life)?.send('time out'),
    /** Offers a webhook to the next worker that is up. Resolves to the status, or to 0 if there was none. */
    offer: (body: string) =>
      new Promise<number>((resolve) => {
        const worker = nextUp();
        if (!worker) return resolve(0);
        const headers = { 'content-type': 'application/json', 'x-telegram-bot-api-secret-token': SECRET };
        request(`${worker.url}/channels/chat/telegram`, { method: 'POST', headers, agent })
          .on('response', (response) => resolve(response.resume().statusCode!))
          .on('error', () => resolve(0))
          .end(body);
      }),
    /** Has the next worker that is up say staff's `words`, or without them resume the chat. Resolves to whether it did. */
    ask: (request: { chat: number; words?: string; key: string }) =>
      new Promise<boolean>((resolve) => {
        const worker = nextUp();
        if (!worker) return resolve(false);
        worker.asked.set(deliveries, resolve);
        worker.child.send({ ...request, ticket: deliveries }, (error) => error && resolve(false));
      }),
    async stop() {
      stopping = true;
      agent.destroy();
      await Promise.all(workers.flatMap(({ child }) => (child.kill('SIGKILL') ? once(child, 'exit') : [])));
    },
  };
}
