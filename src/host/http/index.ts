import { createReporter } from '../../core/report.js';
import { Engine } from '../engine/engine.js';
import { importPeer } from '../peers.js';
import { createSqliteStore } from '../stores/sqlite/index.js';
import { type AppOptions, checkAppOptions } from './options.js';
import type { createHttp, Listener } from './server.js';
import { drainOnSignal } from './signals.js';

export type { AppOptions };

export interface App {
  readonly engine: Engine;
  /** Where it listens, while it is started. */
  readonly url: string | undefined;
  /** Answers a request as the server would. */
  fetch(request: Request): Promise<Response>;
  /** Finds missing packages. It initializes no Chat, connects to nothing and creates no database. */
  check(): Promise<void>;
  /** Listens and starts the engine. From then on SIGTERM and SIGINT stop the app. */
  start(): Promise<void>;
  /** Lets running runs finish and reply, then closes everything. */
  stop(): Promise<void>;
}

interface Life {
  ignoreSignals: () => void;
  listening: Promise<Listener>;
  url?: string;
  stopped?: Promise<void>;
}

/** An engine with an HTTP server in front. Its default store is the SQLite file `chatlane.sqlite`. */
export function createApp(options: AppOptions): App {
  const channels = checkAppOptions(options);
  const { modules: _, http = {}, store = createSqliteStore({ path: 'chatlane.sqlite' }), ...engineOptions } = options;
  const engine = new Engine({ ...engineOptions, store, channels });
  const report = createReporter(options.onError);
  let life: Life | undefined;
  let server: Promise<ReturnType<typeof createHttp>> | undefined;

  function loadServer() {
    const healthy = () => life?.url !== undefined && !life.stopped;
    server ??= importPeer(
      () => import('./server.js'),
      'createApp',
      'hono@4 @hono/node-server rate-limiter-flexible',
    ).then(({ createHttp }) => createHttp({ engine, channels, http, healthy, report }));
    return server;
  }

  async function shutDown({ listening, ignoreSignals }: Life): Promise<void> {
    try {
      // The server outlives the engine, so that webhooks are still stored while the last runs finish.
      await engine.stop();
    } finally {
      await (await listening.catch(() => undefined))?.close();
      ignoreSignals();
      life = undefined;
    }
  }

  const app: App = {
    engine,
    get url() {
      return life?.url;
    },
    fetch: async (request) => (await loadServer()).fetch(request),
    async check() {
      await loadServer();
      await engine.check();
    },
    async start() {
      if (life) throw new Error('The app is already started.');
      // The port first: if it is taken, nothing has been fetched from a platform yet.
      const listening = loadServer().then((server) => server.listen());
      const starting: Life = { listening, ignoreSignals: drainOnSignal(app.stop, report) };
      life = starting;
      try {
        const { url } = await listening;
        if (!starting.stopped) await engine.start();
        starting.url = url;
      } catch (error) {
        await app.stop();
        throw error;
      }
    },
    async stop() {
      if (life) await (life.stopped ??= shutDown(life));
    },
  };
  return app;
}
