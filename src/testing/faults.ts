/** Makes the next few calls of something fail. */
export function createFaults(what: string) {
  let left = 0;
  let failure: unknown;
  return {
    fail(this: void, times = 1, error: unknown = new Error(`The test ${what} was told to fail.`)): void {
      left = times;
      failure = error;
    },
    check(): void {
      if (left <= 0) return;
      left--;
      throw failure;
    },
  };
}
