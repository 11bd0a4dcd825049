import { join } from 'node:path';
import { startPostgres } from '../test/host/support/postgres.js';
import { inTempFolder } from './support/measure.js';
import { print } from './support/rounds.js';
import { startSide } from './support/side.js';

const TURNS = 300;
const STREAMS = 90;
const TEXTS = {
  short: 'Hello there',
  'long English': 'A long line of words here. '.repeat(370),
  'long mixed-script': 'Привет, tea and 茶 here. '.repeat(410),
};

/** What the web chat costs its server: to load a long chat, and to keep streams open. */
export async function web() {
  await inTempFolder(async (folder) => {
    const side = startSide('web');
    await side.call('start', { path: join(folder, 'bot.sqlite') });
    for (const [name, text] of Object.entries(TEXTS)) {
      const { bytes, full, unchanged } = await side.call('loads', name, text, TURNS);
      const figures = `a load of ${Math.round(bytes / 1000)} kB ${full.toFixed(2)} ms, a 304 ${unchanged.toFixed(2)} ms`;
      print(`SQLite: CPU for a chat of ${TURNS} ${name} turns`, figures);
    }
    await side.kill();
  });

  const server = startPostgres();
  const side = startSide('web');
  try {
    await side.call('start', { connectionString: server.url });
    for (const runs of ['writing', 'silent']) {
      const rate = await side.call('queriesPerSecond', runs, STREAMS);
      print(`Postgres: queries with ${STREAMS} open streams, their runs ${runs}`, `${Math.round(rate)}/s`);
    }
  } finally {
    await side.kill();
    server.remove();
  }
}
