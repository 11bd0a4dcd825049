import { request as forward } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { SECRET, TOKEN } from '../../test/platforms/support/platform.js';
import { type EveSettings, startEve } from '../support/eve.js';
import { startModel } from '../support/model.js';
import type { StartBot } from './bots.js';

/** Until just before a platform would deliver again. */
const STORE_DOWN_MS = 1500;

/** Makes every insert into eve's SQLite file fail for a while. */
async function breakStore(directory: string) {
  const { DatabaseSync } = await import('node:sqlite' as string);
  const db = new DatabaseSync(join(directory, '.eve/.workflow-data/world.db'), { timeout: 5000 });
  const tables = db.prepare(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`).all();
  if (tables.length === 0) throw new Error("eve's store was not found.");
  for (const { name } of tables) {
    db.exec(`CREATE TRIGGER "down_${name}" BEFORE INSERT ON "${name}" BEGIN SELECT RAISE(ABORT, 'Down'); END`);
  }
  void setTimeout(STORE_DOWN_MS).then(() => {
    for (const { name } of tables) db.exec(`DROP TRIGGER "down_${name}"`);
    db.close();
  });
}

/** eve is a server of its own, so its model does the job's thinking, and `stop` is a SIGKILL. */
export const eve =
  (settings?: EveSettings): StartBot =>
  async ({ apiUrl, directory, store, think }) => {
    // eve gives one turn several messages that overlap.
    const model = await startModel(({ unanswered }) => think(unanswered.join(' ').split(/\s+/).join('+')));
    const server = await startEve({ apiUrl, modelUrl: model.url, directory, token: TOKEN, secret: SECRET }, settings);
    const checkStore = async () => store();
    return {
      listener(request, response) {
        const { method, headers, url } = request;
        void checkStore()
          .catch(() => breakStore(directory))
          .then(() => {
            const call = forward(server.url + url, { method, headers, agent: false }, (answer) =>
              answer.pipe(response.writeHead(answer.statusCode!)),
            );
            request.pipe(call.on('error', () => response.destroy()));
          });
      },
      stop: () => server.kill().then(model.close),
    };
  };
