/**
 * Finds the promises that a step started and then dropped.
 * A rejection that the step took is its own business; one that it dropped must reach the sender.
 */
export class LooseEnds {
  readonly #dropped = new Set<Promise<unknown>>();

  /** Returns a stand-in that notices `await`, which a native promise cannot. */
  watch<T>(promise: Promise<T>): Promise<T> {
    this.#dropped.add(promise);
    promise.catch(() => {});
    const continuedBy = <R>(next: Promise<R>) => {
      this.#dropped.delete(promise);
      return this.watch(next);
    };
    return {
      // oxlint-disable-next-line unicorn/no-thenable -- being awaited is its purpose
      then: (onValue, onError) => continuedBy(promise.then(onValue, onError)),
      catch: (onError) => continuedBy(promise.catch(onError)),
      finally: (onEnd) => continuedBy(promise.finally(onEnd)),
      [Symbol.toStringTag]: 'Promise',
    };
  }

  /** Waits for them all, and throws the first rejection that nobody took. */
  async settle(): Promise<void> {
    const errors: unknown[] = [];
    for (const promise of this.#dropped) await promise.catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}
