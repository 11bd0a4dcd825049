import { Interruption } from '../../../core/failure.js';
import type { Agent } from '../agent.js';
import type { Attempt } from '../attempt/attempt.js';
import { afterError, execute, type Result } from '../attempt/execute.js';
import { DamagedError, dropDamagedEntries } from '../damage.js';
import { triesOf } from './retry-policy.js';

/** After this many deaths in a row a run is a suspect. One is an ordinary restart. */
const SUSPECT_AFTER = 2;
const DEATHS_ALONE = 'deaths-alone';
const GROUPS = 4;
/** The size of the group that it last died in. */
const GROUP_SIZE = 'group-size';
const LAST_PASS = 'last-pass';

interface Suspect {
  /** Infinity until it has died in a group. */
  diedAmong: number;
  takeTurn(groupSize: number): Promise<unknown>;
}

/**
 * Counts a process's death as an attempt, so that a run which kills its process cannot do so for ever.
 * Its bystanders die just as often, so suspects take turns in quarters, and a group that dies is quartered again.
 * From then on only a death alone is counted.
 */
export class CrashGuard {
  readonly #waiting: Suspect[] = [];
  #turns: Promise<unknown> = Promise.resolve();

  /** Rejects with an `Interruption` if the run is to be given back. */
  execute(agent: Agent, attempt: Attempt): Promise<Result> {
    const damaged = dropDamagedEntries(attempt.claim);
    const { attempts, interruptions } = attempt.claim;
    const { maxAttempts } = attempt.runtime;
    const shared = Math.min(interruptions, SUSPECT_AFTER);
    const alone = Math.min(Number(attempt.recall(DEATHS_ALONE) ?? 0), interruptions - shared);
    const spent = attempts + shared + alone;

    if (interruptions > 0 && spent - triesOf(attempt).waived >= maxAttempts) {
      return lastPass(agent, attempt, spent);
    }
    const doom = damaged ? new DamagedError('journal') : undefined;
    if (shared < SUSPECT_AFTER) return execute(agent, attempt, spent, doom);

    return new Promise((resolve, reject) => {
      this.#waiting.push({
        diedAmong: Number(attempt.recall(GROUP_SIZE) ?? 0) || Infinity,
        takeTurn: (groupSize) =>
          watched(attempt, groupSize, alone, () => execute(agent, attempt, spent, doom)).then(resolve, reject),
      });
      this.#turns = this.#turns.then(() => this.#giveTurns());
    });
  }

  async #giveTurns(): Promise<void> {
    for (const group of quarters(this.#waiting.splice(0))) {
      await Promise.all(group.map((suspect) => suspect.takeTurn(group.length)));
    }
  }
}

/** The least suspect go first. */
function* quarters(suspects: Suspect[]): Generator<Suspect[]> {
  for (const among of new Set(suspects.map(({ diedAmong }) => diedAmong).sort((a, b) => b - a))) {
    const peers = suspects.filter(({ diedAmong }) => diedAmong === among);
    const size = Math.ceil(Math.min(among, peers.length) / GROUPS);
    while (peers.length > 0) yield peers.splice(0, size);
  }
}

/** Puts on record beforehand what a death would mean, and takes that back if there was none. */
async function watched(attempt: Attempt, groupSize: number, alone: number, work: () => Promise<Result>) {
  const note = (size: number, deaths: number) =>
    Promise.all([attempt.record(GROUP_SIZE, size), attempt.record(DEATHS_ALONE, deaths)]);
  const unlessStopping = () => {
    if (attempt.runtime.stopping.aborted) throw new Interruption("The engine stopped before the run's turn.");
  };
  let after: [number, number] = [Number(attempt.recall(GROUP_SIZE) ?? 0), alone];
  unlessStopping();
  await note(groupSize, groupSize === 1 ? alone + 1 : alone);
  try {
    unlessStopping();
    const result = await work();
    after = [0, 0];
    return result;
  } finally {
    await note(...after);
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
