/**
 * Finds the promises that a step started and then dropped.
 * A rejection that the step took is its own business; one that it dropped must reach the sender.
 */
export class LooseEnds {
  readonly #dropped = new Set<Promise<unknown>>();

  /** Whether there is anything to settle. A step that awaited all it started leaves nothing. */
  get remain(): boolean {
    return this.#dropped.size > 0;
  }

  /** `promise` takes the place of the one that it `continues`. */
  watch<T>(promise: Promise<T>, continues?: Promise<unknown>): Promise<T> {
    if (continues) this.#dropped.delete(continues);
    this.#dropped.add(promise);
    promise.then(() => this.#dropped.delete(promise), ignore);
    return new Watched(promise, this);
  }

  /** Waits for them all, and throws the first rejection that nobody took. */
  async settle(): Promise<void> {
    const errors: unknown[] = [];
    for (const promise of this.#dropped) await promise.catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}

function ignore(): void {}

/** A stand-in that notices `await`, which a native promise cannot. */
class Watched<T> implements Promise<T> {
  readonly #promise: Promise<T>;
  readonly #ends: LooseEnds;

  constructor(promise: Promise<T>, ends: LooseEnds) {
    this.#promise = promise;
    this.#ends = ends;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- being awaited is its purpose
  then<A = T, B = never>(onValue?: Reaction<T, A>, onError?: Reaction<unknown, B>): Promise<A | B> {
    return this.#ends.watch(this.#promise.then(onValue, onError), this.#promise);
  }

  catch<B = never>(onError?: Reaction<unknown, B>): Promise<T | B> {
    return this.then(undefined, onError);
  }

  finally(onEnd?: (() => void) | null): Promise<T> {
    return this.#ends.watch(this.#promise.finally(onEnd), this.#promise);
  }

  get [Symbol.toStringTag](): string {
    return 'Promise';
  }
}

type Reaction<Given, Result> = ((given: Given) => Result | PromiseLike<Result>) | null;
