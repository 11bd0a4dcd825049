/**
 * Tracks the calls that a step or an agent started and did not await.
 * A rejection that the code handled is left to it. One that nobody handled must fail the code's caller.
 */
export class UnawaitedCalls {
  readonly #unawaited = new Set<Promise<unknown>>();

  /** Whether there is anything to settle. A step that awaited all it started leaves nothing. */
  get remain(): boolean {
    return this.#unawaited.size > 0;
  }

  /** A `promise` that was chained to another, which it `continues`, is tracked in that one's place. */
  watch<T>(promise: Promise<T>, continues?: Promise<unknown>): Promise<T> {
    if (continues) this.#unawaited.delete(continues);
    this.#unawaited.add(promise);
    promise.then(() => this.#unawaited.delete(promise), ignore);
    return new Watched(promise, this);
  }

  /** Waits for them all, and throws the first rejection that nobody handled. */
  async settle(): Promise<void> {
    const errors: unknown[] = [];
    for (const promise of this.#unawaited) await promise.catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}

function ignore(): void {}

/** Wraps a promise to notice when it is awaited, which a native one does not show. */
class Watched<T> implements Promise<T> {
  readonly #promise: Promise<T>;
  readonly #calls: UnawaitedCalls;

  constructor(promise: Promise<T>, calls: UnawaitedCalls) {
    this.#promise = promise;
    this.#calls = calls;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- being awaited is its purpose
  then<A = T, B = never>(onValue?: Reaction<T, A>, onError?: Reaction<unknown, B>): Promise<A | B> {
    return this.#calls.watch(this.#promise.then(onValue, onError), this.#promise);
  }

  catch<B = never>(onError?: Reaction<unknown, B>): Promise<T | B> {
    return this.then(undefined, onError);
  }

  finally(onEnd?: (() => void) | null): Promise<T> {
    return this.#calls.watch(this.#promise.finally(onEnd), this.#promise);
  }

  get [Symbol.toStringTag](): string {
    return 'Promise';
  }
}

type Reaction<Given, Result> = ((given: Given) => Result | PromiseLike<Result>) | null;
