import { mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { dirname } from 'node:path';

/** Saves a CPU profile of `work`, for Chrome's DevTools. Returns each function's own share of it, the largest first. */
export async function profile(path: string, work: () => Promise<unknown>): Promise<[string, number][]> {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: 250 });
  await session.post('Profiler.start');
  await work();
  const { profile } = await session.post('Profiler.stop');
  session.disconnect();
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(profile));

  const busy = profile.nodes.filter(({ callFrame }) => callFrame.functionName !== '(idle)');
  const total = busy.reduce((sum, { hitCount = 0 }) => sum + hitCount, 0);
  const shares = new Map<string, number>();
  for (const { callFrame, hitCount = 0 } of busy) {
    const name = `${callFrame.functionName} ${callFrame.url.split('/').slice(-2).join('/')}`.trim();
    shares.set(name, (shares.get(name) ?? 0) + hitCount / total);
  }
  return [...shares].sort((a, b) => b[1] - a[1]);
}
