import autocannon from 'autocannon';
import { CALLERS, checkCount } from './measure.js';
import { PLATFORMS, type PlatformName } from './platforms.js';

/** Posts `count` different webhooks over 64 connections, and returns how many were answered a second. */
export async function postWebhooks(url: string, count: number, platform: PlatformName = 'telegram'): Promise<number> {
  let [id, acknowledged, end] = [0, 0, 0];
  const start = performance.now();
  const request = {
    method: 'POST',
    setupRequest: (request: object) => ({ ...request, ...PLATFORMS[platform].webhook(++id) }),
    onResponse(status: number) {
      if (status === 200) acknowledged++;
      end = performance.now();
    },
  };
  // On a busy machine, a server can take longer than the default 10 s to accept its last connections.
  await autocannon({ url, connections: CALLERS, amount: count, timeout: 120, sampleInt: 50, requests: [request] });
  checkCount(acknowledged, count);
  return count / ((end - start) / 1000);
}
