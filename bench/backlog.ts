import { startPostgres } from '../test/host/support/postgres.js';
import { interleave } from './support/rounds.js';
import { startSide } from './support/side.js';

const COUNT = 1500;

/** Each round starts an engine on a queue of one run a chat, after new chats have replaced those that were answered. */
export async function backlog() {
  const server = startPostgres();
  function working(chats: number) {
    const side = startSide('postgres');
    const database = { connectionString: server.url, schema: `backlog_${chats}` };
    let [stored, missing] = [0, chats];
    return async () => {
      await side.call('queueRuns', database, missing, missing, stored);
      stored += missing;
      const { count, from, to } = await side.call('executeRuns', database, COUNT);
      missing = count;
      return count / ((to - from) / 1000);
    };
  }
  const sides = { '4,000 chats queued': working(4000), '40,000 chats queued': working(40_000) };
  const ratio = await interleave(sides).finally(server.remove);
  ratio('4,000 chats queued', '40,000 chats queued', '1.5× at most');
}
