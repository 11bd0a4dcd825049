import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A loopback proxy to a server from `startPostgres`, which can act as if the server were frozen or down. */
export async function startProxy(url: string) {
  const path = join(url.split('host=')[1]!, '.s.PGSQL.5432');
  const clients = new Set<Socket>();
  let state: 'up' | 'frozen' | 'down' = 'up';
  const held: (() => unknown)[] = [];
  const pass = (step: () => unknown) => (state === 'frozen' ? held.push(step) : step());

  const server = createServer({ allowHalfOpen: true }, (client) => {
    if (state === 'down') return client.destroy();
    const upstream = connect(path);
    clients.add(client.on('end', () => clients.delete(client)));
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      from.on('data', (data) => pass(() => to.write(data))).on('error', () => {});
      for (const event of ['end', 'close']) from.on(event, () => pass(() => to.end()));
    }
    client.on('close', () => clients.delete(client));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const down = () => {
    state = 'down';
    for (const client of clients) client.destroy();
  };
  onTestFinished(() => {
    down();
    server.close();
  });
  return {
    url: `postgres://postgres@127.0.0.1:${(server.address() as AddressInfo).port}/postgres`,
    connections: () => clients.size,
    down,
    freeze: () => void (state = 'frozen'),
    up() {
      state = 'up';
      for (const step of held.splice(0)) step();
    },
  };
}
