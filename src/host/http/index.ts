import { Engine } from '../engine/engine.js';
import { type App, assembleApp } from './app.js';
import { type AppOptions, checkAppOptions, defaultStore } from './options.js';

export type { App, AppOptions };

/** An engine with an HTTP server in front. Its default store is the SQLite file `chatlane.sqlite`. */
export function createApp(options: AppOptions): App {
  const channels = checkAppOptions(options);
  const { modules: _, http = {}, store = defaultStore(), ...engineOptions } = options;
  const engine = new Engine({ ...engineOptions, store, channels });
  return assembleApp({ engine, channels, http, onError: options.onError });
}
