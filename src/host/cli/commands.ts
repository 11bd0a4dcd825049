import { existsSync } from 'node:fs';
import { Engine } from '../engine/engine.js';
import { createPostgresStore } from '../stores/postgres/index.js';
import type { RunQuery } from '../stores/runs.js';
import { createSqliteStore } from '../stores/sqlite/index.js';
import { printJson, runDetails, runTable, statsTable } from './print.js';
import { start } from './start.js';

export const USAGE = `Usage: chatlane start <file> [--check]
       chatlane runs list [--status <status>] [--agent <name>] [--address <address>] [--author <id>]
                          [--search <words>] [--order newest|oldest] [--limit <n>] [--after <id>]
       chatlane runs show|retry|cancel <id>
       chatlane stats
       chatlane erase --adapter <name> --author <id>

start runs the app or bot that <file> exports by default, until SIGTERM or Ctrl-C.
  --check          Checks the app and exits. It connects to nothing and creates no database.

The others work on a store, whether or not its bot is running. runs list shows the newest 20,
and its --search looks for words in the sender's name and the message.
runs cancel ends an unfinished run, or dismisses a failed one, so that no retry sends it.
erase deletes all that one person wrote or caused, for good.
  --db <where>     A SQLite file or a postgres:// URL. Default: $CHATLANE_DB, or else chatlane.sqlite.
  --schema <name>  The Postgres schema. Default: chatlane.
  --json           Prints JSON instead of text.`;

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;
export const OPTIONS = {
  help: { ...flag, short: 'h' },
  check: flag,
  json: flag,
  db: text,
  schema: text,
  status: text,
  agent: text,
  address: text,
  author: text,
  search: text,
  adapter: text,
  order: text,
  limit: text,
  after: text,
} as const;

type Given = { [Name in keyof typeof OPTIONS]?: (typeof OPTIONS)[Name]['type'] extends 'string' ? string : boolean };

interface Command {
  /** What it takes beside `--db`, `--schema` and `--json`. */
  options?: (keyof Given)[];
  takesId?: true;
  /** Returns what `--json` prints, and the text for people. */
  run(engine: Engine, given: Given, id: string): Promise<[json: unknown, text: string]>;
}

const COMMANDS: Record<string, Command> = {
  'runs list': {
    options: ['status', 'agent', 'address', 'author', 'search', 'order', 'limit', 'after'],
    async run({ runs }, { status, agent, address, author, search, order = 'newest', limit = '20', after, json }) {
      const query = {
        agent,
        address,
        search,
        after,
        authorId: author,
        limit: Number(limit),
        status: status?.toLowerCase(),
        order: order.toLowerCase(),
      };
      const found = await runs.list(query as RunQuery);
      const more = found.length === query.limit ? `\nFor more: --after ${found.at(-1)?.id}` : '';
      // Only a run's timeline shows that a tool threw.
      const detailed = json ? [] : await Promise.all(found.map(async (run) => (await runs.get(run.id)) ?? run));
      return [found, found.length > 0 ? runTable(detailed) + more : 'No runs.'];
    },
  },
  'runs show': {
    takesId: true,
    async run({ runs }, _, id) {
      const run = await runs.get(id);
      if (!run) throw new Error('No run has this id. It may have been pruned.');
      return [run, runDetails(run)];
    },
  },
  'runs retry': {
    takesId: true,
    run: ({ runs }, _, id) => runs.retry(id).then(() => [{ id, status: 'queued' }, 'The run is queued again.']),
  },
  'runs cancel': {
    takesId: true,
    run: ({ runs }, _, id) => runs.cancel(id).then(() => [{ id, skipped: 'cancelled' }, 'The run is cancelled.']),
  },
  stats: { run: (engine) => engine.stats().then((stats) => [stats, statsTable(stats)]) },
  erase: {
    options: ['adapter', 'author'],
    async run(engine, { adapter, author }) {
      if (!adapter || !author) throw new Error('erase needs both --adapter and --author.');
      const erased = await engine.erase({ adapter, authorId: author });
      return [erased, `Erased: runs ${erased.runs}, turns ${erased.turns}, files ${erased.files}.`];
    },
  },
};

export function findCommand(words: string[], untrimmed: Given): () => Promise<void> {
  const entries = Object.entries(untrimmed).map(([name, value]) => [
    name,
    typeof value === 'string' ? value.trim() : value,
  ]);
  const given = Object.fromEntries(entries) as Given;
  const [first = '', second = ''] = words;
  if (first === 'start' && words.length === 2) {
    checkOptions('start', given, ['check']);
    return () => start(second, given.check);
  }

  const name = first === 'runs' ? `runs ${second}` : first;
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  const rest = words.slice(name.split(' ').length);
  if (!command || rest.length !== (command.takesId ? 1 : 0)) throw new Error(USAGE);
  checkOptions(name, given, ['db', 'schema', 'json', ...(command.options ?? [])]);

  return async () => {
    const engine = new Engine({ store: findStore(given), agents: [], channels: [] });
    const [json, text] = await command.run(engine, given, rest[0]?.trim().toLowerCase() ?? '');
    console.log(given.json ? printJson(json) : text);
  };
}

/** A filter that was ignored would make a command do more than was meant. */
function checkOptions(command: string, given: Given, known: string[]): void {
  const stray = Object.keys(given).find((name) => !known.includes(name));
  if (stray) throw new Error(`${command} takes no --${stray}. See: chatlane --help`);
}

function findStore({ db = process.env.CHATLANE_DB?.trim() || 'chatlane.sqlite', schema }: Given) {
  if (/^postgres(ql)?:\/\//i.test(db)) return createPostgresStore({ connectionString: db, schema });
  if (schema) throw new Error('--schema needs a postgres:// URL in --db.');
  // The value is not quoted, since a mistyped URL holds a password.
  if (!existsSync(db)) throw new Error("There is no such SQLite file. Run this in the bot's folder, or pass --db.");
  return createSqliteStore({ path: db });
}
