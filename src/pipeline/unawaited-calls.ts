/**
 * Tracks the calls that a step or an agent started and did not await.
 * A rejection that the code handled is left to it. One that nobody handled must fail the code's caller.
 */
export class UnawaitedCalls {
  readonly #calls: Watched<unknown>[] = [];

  /** Whether there is anything to settle. A step that awaited all it started leaves nothing. */
  get remain(): boolean {
    return this.#calls.some((call) => call.isUnawaited);
  }

  watch<T>(promise: Promise<T>): Promise<T> {
    const call = new Watched(promise, this);
    this.#calls.push(call);
    return call;
  }

  /** Unwraps a call that the code has returned, for a caller that awaits it. A native promise is much cheaper to await. */
  take<T>(result: T): T {
    if (!(result instanceof Watched)) return result;
    result.isUnawaited = false;
    return result.promise as T;
  }

  /** Waits for them all, and throws the first rejection that nobody handled. */
  async settle(): Promise<void> {
    const errors: unknown[] = [];
    for (const call of this.#calls) if (call.isUnawaited) await call.promise.catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}

function ignore(): void {}

/** Wraps a promise to notice when it is awaited, which a native one does not show. */
class Watched<T> implements Promise<T> {
  readonly promise: Promise<T>;
  /** False once it has succeeded, or another promise was chained to it, which is then watched in its place. */
  isUnawaited = true;
  readonly #calls: UnawaitedCalls;

  constructor(promise: Promise<T>, calls: UnawaitedCalls) {
    this.promise = promise;
    this.#calls = calls;
    promise.then(() => (this.isUnawaited = false), ignore);
  }

  // oxlint-disable-next-line unicorn/no-thenable -- being awaited is its purpose
  then<A = T, B = never>(onValue?: Reaction<T, A>, onError?: Reaction<unknown, B>): Promise<A | B> {
    this.isUnawaited = false;
    return this.#calls.watch(this.promise.then(onValue, onError));
  }

  catch<B = never>(onError?: Reaction<unknown, B>): Promise<T | B> {
    return this.then(undefined, onError);
  }

  finally(onEnd?: (() => void) | null): Promise<T> {
    this.isUnawaited = false;
    return this.#calls.watch(this.promise.finally(onEnd));
  }

  get [Symbol.toStringTag](): string {
    return 'Promise';
  }
}

type Reaction<Given, Result> = ((given: Given) => Result | PromiseLike<Result>) | null;
