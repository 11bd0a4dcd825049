import { Interruption } from '../../../core/failure.js';
import type { Attempt } from '../attempt/attempt.js';

/** After this many deaths of its process in a row, a run is a suspect. One death is an ordinary restart. */
const SUSPECT_AFTER = 2;
const GROUPS = 4;

interface Suspect {
  /** The size of the group that it last died in, or Infinity. */
  diedAmong: number;
  runAmong(groupSize: number): Promise<unknown>;
}

class ProcessDiedError extends Error {
  override readonly name = 'ProcessDiedError';
  readonly retryable = false;
}

/**
 * Finds the run that crashes the process, by retrying in ever smaller groups. Innocent runs die with it,
 * so a death counts as an attempt only for a suspect that ran alone.
 */
export class CrashGuard {
  readonly #waiting: Suspect[] = [];
  #groups: Promise<unknown> = Promise.resolve();

  /**
   * Numbers the attempt and runs its steps, with its group if it is a suspect.
   * A run with no attempts left gets a last pass with a `forcedError`, so that its steps can apologize.
   */
  run<T>(attempt: Attempt, steps: (forcedError?: Error) => Promise<T>): Promise<T> {
    return attempt.claim.interruptions === 0 ? steps() : this.#runAfterDeath(attempt, steps);
  }

  async #runAfterDeath<T>(attempt: Attempt, steps: (forcedError?: Error) => Promise<T>): Promise<T> {
    const { journal, claim } = attempt;
    const deaths = claim.interruptions;
    const firstDeaths = Math.min(deaths, SUSPECT_AFTER);
    const deathsAlone = Math.min(journal.entry('deaths-alone').read() ?? 0, deaths - firstDeaths);
    const spent = claim.attempts + firstDeaths + deathsAlone;
    if (spent - (journal.entry('tries').read()?.waived ?? 0) >= attempt.runtime.maxAttempts) {
      attempt.number = spent;
      const error = new ProcessDiedError('The process died while the run was executing.');
      // The last pass has killed the process too, so a step is to blame.
      if ((journal.entry('last-pass').read() ?? Infinity) < deaths) throw error;
      await journal.entry('last-pass').write(deaths);
      return steps(error);
    }

    attempt.number = spent + 1;
    if (deaths < SUSPECT_AFTER) return steps();
    return new Promise((resolve, reject) => {
      this.#waiting.push({
        diedAmong: journal.entry('group-size').read() || Infinity,
        runAmong: (groupSize) => asSuspect(attempt, groupSize, deathsAlone, steps).then(resolve, reject),
      });
      this.#groups = this.#groups.then(() => this.#runGroups());
    });
  }

  async #runGroups(): Promise<void> {
    for (const group of quarters(this.#waiting.splice(0))) {
      await Promise.all(group.map((suspect) => suspect.runAmong(group.length)));
    }
  }
}

/** Those that died in larger groups are less suspect, and go first. */
function* quarters(suspects: Suspect[]): Generator<Suspect[]> {
  for (const among of new Set(suspects.map(({ diedAmong }) => diedAmong).sort((a, b) => b - a))) {
    const peers = suspects.filter(({ diedAmong }) => diedAmong === among);
    const size = Math.ceil(Math.min(among, peers.length) / GROUPS);
    while (peers.length > 0) yield peers.splice(0, size);
  }
}

/** A dead process writes nothing. So this records a death before the work, and takes it back afterwards. */
async function asSuspect<T>({ journal, runtime }: Attempt, groupSize: number, alone: number, work: () => Promise<T>) {
  const record = (size: number, deaths: number) =>
    Promise.all([journal.entry('group-size').write(size), journal.entry('deaths-alone').write(deaths)]);
  const throwIfStopping = () => {
    if (runtime.stopping.aborted) throw new Interruption("The engine stopped before the run's group began.");
  };
  let afterwards: [number, number] = [journal.entry('group-size').read() ?? 0, alone];
  throwIfStopping();
  await record(groupSize, groupSize === 1 ? alone + 1 : alone);
  try {
    throwIfStopping();
    const result = await work();
    afterwards = [0, 0];
    return result;
  } finally {
    await record(...afterwards);
  }
}
