import type { Engine } from 'chatlane/engine';
import type { TestClock } from 'chatlane/testing';

type Rig = { engine: Engine; clock: TestClock };

const MINUTE = 60_000;

/**
 * `clock.advance` for hours and days in which nothing is due. An engine sweeps its store every minute, which takes
 * a second for each day. Here it does so every hour, until the last two minutes.
 */
export async function passTime(clock: TestClock, ms: number) {
  const { setTimeout } = clock;
  const nearEnd = clock.now() + ms - 2 * MINUTE;
  const stretched = () => Math.max(MINUTE, Math.min(60 * MINUTE, nearEnd - clock.now()));
  clock.setTimeout = (callback, delay) => setTimeout(callback, delay === MINUTE ? stretched() : delay);
  await clock.advance(ms).finally(() => (clock.setTimeout = setTimeout));
}

/** Moves the clock on in steps, until no run is queued or running, or `ms` have passed. No step passes a busy run by. */
export async function playOut(rig: Rig, { ms = Infinity, stepMs = 1000, unless = (): unknown => false } = {}) {
  for (const end = rig.clock.now() + ms; rig.clock.now() < end; await rig.clock.advance(stepMs)) {
    let unfinished = 0;
    for (let before = '', calm = 0; calm < 2; ) {
      await new Promise(setImmediate);
      if (unless()) return;
      const runs = await rig.engine.runs.list({ limit: 10_000 });
      const now = runs.map(({ status, attempts }) => `${status}${attempts}`).join();
      calm = now === before && !now.includes('running') ? calm + 1 : 0;
      before = now;
      unfinished = runs.filter(({ status }) => status === 'queued').length;
    }
    if (unfinished === 0 && ms === Infinity) return;
  }
}
