import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const TICK_MS = 10;

function readProcess(pid: string) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ').map(Number);
    // Its own time, and that of its children that have ended.
    const ticks = fields.slice(11, 15).reduce((sum, part) => sum + part);
    return [{ pid: Number(pid), parent: fields[1], ms: ticks * TICK_MS }];
  } catch {
    // It has just ended.
    return [];
  }
}

/** The processor time so far of a process and all of its descendants. Needs Linux. */
export function cpuMs(root: number): number {
  const all = readdirSync('/proc').filter(Number).flatMap(readProcess);
  const family = all.filter(({ pid }) => pid === root);
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family.reduce((sum, { ms }) => sum + ms, 0);
}

/** The same once the process is all but idle, so that what it does after a reply is counted. */
export async function cpuMsAtRest(root: number): Promise<number> {
  for (let before = cpuMs(root), tries = 1; ; tries++) {
    const now = await setTimeout(300).then(() => cpuMs(root));
    if (now - before <= 2 * TICK_MS || tries === 30) return now;
    before = now;
  }
}
