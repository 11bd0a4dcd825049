import autocannon from 'autocannon';
import { CALLERS, checkCount } from './measure.js';
import { groupUpdate, HEADERS } from './telegram.js';

/** Posts `count` different Telegram webhooks over 64 connections, and returns how many were answered a second. */
export async function postWebhooks(url: string, count: number): Promise<number> {
  let [id, acknowledged, end] = [0, 0, 0];
  const start = performance.now();
  const request = {
    method: 'POST',
    headers: HEADERS,
    setupRequest: (request: object) => ({ ...request, body: groupUpdate(++id) }),
    onResponse(status: number) {
      if (status === 200) acknowledged++;
      end = performance.now();
    },
  };
  await autocannon({ url, connections: CALLERS, amount: count, sampleInt: 50, requests: [request] });
  checkCount(acknowledged, count);
  return count / ((end - start) / 1000);
}
