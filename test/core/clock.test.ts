import { expect, it, onTestFinished, vi } from 'vitest';
import { systemClock } from '../../src/core/clock.js';

it("sets and cancels Node's timers", () => {
  vi.useFakeTimers({ now: 1000 });
  onTestFinished(() => void vi.useRealTimers());
  const fired = [];
  systemClock.setTimeout(() => fired.push(systemClock.now()), 20);
  systemClock.setTimeout(() => fired.push('cancelled'), 10)();
  vi.runAllTimers();

  expect(fired).toEqual([1020]);
});
