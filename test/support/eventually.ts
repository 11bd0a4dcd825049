import { vi } from 'vitest';

/** Repeats an assertion until it holds. `vi.waitFor` alone gives up after a second, which a busy machine can take. */
export const eventually = (assertion: () => unknown) => vi.waitFor(assertion, 30_000);
