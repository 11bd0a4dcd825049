import { type Clock, systemClock } from '../../core/clock.js';

/** The end of a stop's time is kept for giving runs back and closing the store. */
const PARTING_MS = 1000;

/** The three moments by which a stop must get on. */
export class Deadline {
  /** Runs are waited for no longer. */
  readonly cutOff: Promise<void>;
  /** Nor are the channels and the store's server. */
  readonly hurried: Promise<void>;
  readonly passed: Promise<void>;
  readonly #hurry = new AbortController();
  readonly hurry: AbortSignal = this.#hurry.signal;
  cancel = () => {};

  constructor(clock: Clock, ms: number, onCutOff: () => void) {
    const partingMs = Math.min(PARTING_MS, ms / 2);
    const after = (clock: Clock, ms: number) =>
      new Promise<void>((resolve) => (this.cancel = clock.setTimeout(resolve, ms)));
    this.cutOff = after(clock, ms - partingMs).then(onCutOff);
    // Real time, not the engine's clock: what is left is I/O.
    this.hurried = this.cutOff.then(() => after(systemClock, partingMs * 0.8)).then(() => this.#hurry.abort());
    this.passed = this.hurried.then(() => after(systemClock, partingMs * 0.1));
  }
}
