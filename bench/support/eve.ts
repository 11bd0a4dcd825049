import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SCRATCH } from './builds.js';
import { listen } from './listen.js';

export const RIVAL = fileURLToPath(new URL('../rival', import.meta.url));

export const whyNoEve =
  Number.parseInt(process.versions.node, 10) < 24 &&
  `eve needs Node 24 or later, and this is Node ${process.versions.node}, so it is left out.`;

export interface EveSettings {
  streaming?: boolean;
  defaultTools?: boolean;
  turnPolicy?: 'steer' | 'queue';
}

/** Where eve's calls go, and the folder in which it keeps its data. */
interface Surroundings {
  apiUrl: string;
  modelUrl: string;
  token: string;
  secret: string;
  directory: string;
}

const readPackage = (folder: string) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function install(): void {
  const isInstalled = Object.entries(readPackage(RIVAL).dependencies).every(([name, version]) => {
    const folder = join(RIVAL, 'node_modules', name);
    return existsSync(folder) && readPackage(folder).version === version;
  });
  if (isInstalled) return;
  console.log('  Installing eve.');
  execFileSync('npm', ['ci', '--loglevel=error'], { cwd: RIVAL, stdio: 'inherit' });
}

/** Nothing else is passed on, so that no key or setting of the caller's sends eve elsewhere. */
const environment = (place: Omit<Surroundings, 'directory'>, settings: EveSettings) => ({
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  EVE_TELEMETRY_DISABLED: '1',
  MODEL_URL: place.modelUrl,
  TELEGRAM_URL: place.apiUrl,
  TELEGRAM_BOT_TOKEN: place.token,
  TELEGRAM_WEBHOOK_SECRET_TOKEN: place.secret,
  DEFAULT_TOOLS: `${settings.defaultTools ?? true}`,
  STREAMING: `${settings.streaming ?? true}`,
  TURN_POLICY: settings.turnPolicy ?? 'steer',
});

/** Installs eve and builds the agent, unless that has been done. Returns the built server. */
export function buildEve({ defaultTools = true }: EveSettings = {}): string {
  install();
  const sources = readdirSync(join(RIVAL, 'agent'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .concat(join(RIVAL, 'package-lock.json'))
    .map((path) => readFileSync(path, 'utf8'));
  const folder = join(SCRATCH, 'eve', hash('md5', JSON.stringify([defaultTools, sources])));
  const server = join(folder, '.output/server/index.mjs');
  if (existsSync(server)) return server;

  rmSync(folder, { recursive: true, force: true });
  for (const name of ['agent', 'package.json']) cpSync(join(RIVAL, name), join(folder, name), { recursive: true });
  symlinkSync(join(RIVAL, 'node_modules'), join(folder, 'node_modules'));
  // The build loads the agent's files, and calls neither address.
  const nowhere = { apiUrl: 'http://127.0.0.1:0', modelUrl: 'http://127.0.0.1:0', token: 'token', secret: 'secret' };
  const env = environment(nowhere, { defaultTools });
  execFileSync(join(RIVAL, 'node_modules/.bin/eve'), ['build'], { cwd: folder, env, stdio: 'pipe' });
  return server;
}

/** Another process can take a free port before eve has loaded, so this tries again on a new one. */
export async function startEve(place: Surroundings, settings: EveSettings = {}) {
  for (let tries = 1; ; tries++) {
    try {
      return await startOnFreePort(place, settings);
    } catch (error) {
      if (tries === 3 || !String(error).includes('EADDRINUSE')) throw error;
    }
  }
}

/** Runs the built server itself, which is one process. `eve start` would only add a parent that waits for it. */
async function startOnFreePort(place: Surroundings, settings: EveSettings) {
  const server = buildEve(settings);
  const { url, close } = await listen(() => {});
  close();
  const env = { ...environment(place, settings), HOST: '127.0.0.1', PORT: new URL(url).port };
  const child = spawn(process.execPath, [server], { cwd: place.directory, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'close');
  const killNow = () => child.kill('SIGKILL');
  process.on('exit', killNow);

  let log = '';
  await new Promise<void>((resolve, reject) => {
    for (const output of [child.stdout, child.stderr]) {
      output.on('data', (data) => {
        if (process.env.BENCH_EVE_LOG) process.stderr.write(data);
        log = (log + data).slice(-10_000);
        if (log.includes('Listening on')) resolve();
      });
    }
    exited.then(() => reject(new Error(`eve did not start:\n${log}`)), reject);
  });
  return {
    url,
    pid: child.pid!,
    async kill() {
      process.off('exit', killNow);
      killNow();
      await exited;
    },
  };
}
