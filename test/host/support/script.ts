// An operator's script: it erases someone, or lists the runs. With `die` it is killed as a SQLite migration ends.
import Database from 'better-sqlite3';
import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';

const { database, erase, die } = JSON.parse(process.argv[2]!);
const { pragma } = Database.prototype as Database.Database;
Database.prototype.pragma = function (this: Database.Database, source: string, options?: Database.PragmaOptions) {
  if (die && source.startsWith('user_version =')) process.kill(process.pid, 'SIGKILL');
  // So that half-made pages reach the log, as they do for a large file.
  if (die && source.startsWith('synchronous')) pragma.call(this, 'cache_size = 1');
  return pragma.call(this, source, options);
};

const store = 'path' in database ? createSqliteStore(database) : createPostgresStore(database);
const engine = new Engine({ store, agents: [], channels: [] });
console.log(JSON.stringify(await (erase ? engine.erase(erase) : engine.runs.list())));
