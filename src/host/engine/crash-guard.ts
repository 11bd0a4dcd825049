import type { Agent } from './agent.js';
import type { Attempt } from './attempt.js';
import { afterError, execute, type Result } from './execute.js';
import { triesOf } from './retry-policy.js';

/** After this many deaths in a row a run is a suspect. One is an ordinary restart. */
const SUSPECT_AFTER = 2;
const DEATHS_ALONE = 'deaths-alone';
const LAST_PASS = 'last-pass';

/**
 * Counts a process's death as an attempt, so that a run which kills its process cannot do so for ever.
 * Its bystanders die just as often, so suspects take turns, and only the one whose turn it is gets the blame.
 */
export class CrashGuard {
  #turn: Promise<unknown> = Promise.resolve();

  execute(agent: Agent, attempt: Attempt): Promise<Result> {
    const { attempts, interruptions } = attempt.claim;
    const { maxAttempts } = attempt.runtime;
    const shared = Math.min(interruptions, SUSPECT_AFTER);
    const alone = Math.min(Number(attempt.recall(DEATHS_ALONE) ?? 0), interruptions - shared);
    const spent = attempts + shared + alone;

    if (interruptions > 0 && spent - triesOf(attempt).waived >= maxAttempts) {
      return lastPass(agent, attempt, spent);
    }
    if (shared < SUSPECT_AFTER) return execute(agent, attempt, spent);

    const result = this.#turn.then(async () => {
      await attempt.record(DEATHS_ALONE, alone + 1);
      return execute(agent, attempt, spent);
    });
    this.#turn = result.catch(() => {});
    return result;
  }
}

/** Lets the steps hear of the failure, unless it was one of them that killed the process in such a pass. */
async function lastPass(agent: Agent, attempt: Attempt, spent: number): Promise<Result> {
  const { interruptions } = attempt.claim;
  const cause = new ProcessDiedError('The process died while the run was executing.');
  if (Number(attempt.recall(LAST_PASS) ?? Infinity) < interruptions) {
    return { ending: afterError(cause, attempt.runtime.clock.now(), spent), cause };
  }
  await attempt.record(LAST_PASS, interruptions);
  return execute(agent, attempt, spent - 1, cause);
}

class ProcessDiedError extends Error {
  override readonly name = 'ProcessDiedError';
  readonly retryable = false;
}
