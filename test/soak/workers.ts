import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';

const SECRET = 'soak-secret';

type Worker = { child: ChildProcess; life: number; url?: string };

/** Bot processes, each replaced when it ends. `life` numbers them. */
export function startWorkers(count: number, settings: object, execArgv: string[]) {
  const workers: Worker[] = [];
  const agent = new Agent({ keepAlive: true });
  const seen = { killedAt: new Map<number, number>(), crashes: [] as string[], failedStarts: 0 };
  let [lives, deliveries, stopping] = [0, 0, false];

  function launch(place: number) {
    const life = ++lives;
    const argument = JSON.stringify({ ...settings, life, secretToken: SECRET });
    const child = fork(new URL('bot.mjs', import.meta.url), [argument], { execArgv, silent: true });
    const worker: Worker = (workers[place] = { child, life });
    let output = '';
    for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += data));
    child.on('message', (url: string) => (worker.url = url));
    child.on('close', () => {
      if (stopping) return;
      // A start may fail in an outage of the store, and the first starts meet none.
      if (!seen.killedAt.has(life) && (worker.url || life <= count)) seen.crashes.push(output);
      else if (!seen.killedAt.has(life)) seen.failedStarts++;
      launch(place);
    });
  }
  for (let place = 0; place < count; place++) launch(place);

  return {
    seen,
    isUp: (place: number) => workers[place]!.url !== undefined,
    kill(place: number) {
      const worker = workers[place]!;
      seen.killedAt.set(worker.life, performance.now());
      worker.url = undefined;
      worker.child.kill('SIGKILL');
    },
    /** Offers a webhook to the next worker that is up. Resolves to the status, or to 0 if there was none. */
    offer: (body: string) =>
      new Promise<number>((resolve) => {
        const urls = workers.flatMap(({ url }) => url ?? []);
        if (urls.length === 0) return resolve(0);
        const headers = { 'content-type': 'application/json', 'x-telegram-bot-api-secret-token': SECRET };
        request(`${urls[deliveries++ % urls.length]}/channels/chat/telegram`, { method: 'POST', headers, agent })
          .on('response', (response) => resolve(response.resume().statusCode!))
          .on('error', () => resolve(0))
          .end(body);
      }),
    async stop() {
      stopping = true;
      agent.destroy();
      await Promise.all(workers.flatMap(({ child }) => (child.kill('SIGKILL') ? once(child, 'exit') : [])));
    },
  };
}
