import type { Runtime } from '../runtime.js';

/** Ends the pauses that have run out, and reports those in which staff left someone waiting. Returns when the next one will. */
export async function endPauses({ store, clock, report }: Runtime): Promise<number | undefined> {
  const { neglected, next } = await store.endPauses(clock.now());
  for (const runId of neglected) {
    const problem = `A chat's pause ran out before staff had answered, so the bot has it again. To see it: chatlane runs show ${runId}`;
    report(Object.assign(new Error(problem), { runId }));
  }
  return next;
}
