import { join } from 'node:path';
import type { AgentKind } from './sides/cost.js';
import { buildOf, SCRATCH, TODAYS_BUILD } from './support/builds.js';
import { interleave, print, ROUNDS } from './support/rounds.js';
import { startSide } from './support/side.js';

const { BENCH_BESIDE = 'a82bae7', BENCH_AGENTS = 'function,model', BENCH_PROFILE } = process.env;
const FUNCTIONS_SHOWN = 25;

/**
 * The processor time of one message, from hand-over to reply, beside a build of the commit `BENCH_BESIDE`.
 * `BENCH_AGENTS=model` runs only that agent. `BENCH_PROFILE=today`, or `beside`, also profiles a round of that side.
 */
export async function cost() {
  const builds = { today: TODAYS_BUILD, beside: buildOf(BENCH_BESIDE) };
  for (const kind of BENCH_AGENTS.split(',') as AgentKind[]) {
    const sides = { today: startSide('cost'), beside: startSide('cost') };
    const [today, beside] = [`${kind}: today`, `${kind}: ${BENCH_BESIDE}`];
    const rounds = {
      [today]: () => sides.today.call('cost', builds.today, kind),
      [beside]: () => sides.beside.call('cost', builds.beside, kind),
    };
    const ratio = await interleave(rounds, ROUNDS, ' µs');
    ratio(today, beside, '1× at most');

    if (BENCH_PROFILE === 'today' || BENCH_PROFILE === 'beside') {
      const path = join(SCRATCH, `cost-${kind}-${BENCH_PROFILE}.cpuprofile`);
      const shares: [string, number][] = await sides[BENCH_PROFILE].call(
        'profileTo',
        path,
        builds[BENCH_PROFILE],
        kind,
      );
      console.log(`\n  ${path}`);
      for (const [name, share] of shares.slice(0, FUNCTIONS_SHOWN)) print(name, `${(share * 100).toFixed(1)}%`);
    }
    await Promise.all([sides.today.kill(), sides.beside.kill()]);
  }
}
