import { createTestClock } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';

it('starts where it is told to, and moves only by advance', async () => {
  const clock = createTestClock(new Date(500));
  await clock.advance(20);

  expect([clock.now(), createTestClock().now()]).toEqual([520, Date.UTC(2030, 0, 1)]);
});

it('fires timers at their own time, ties in the order set', async () => {
  const clock = createTestClock(0);
  const fired = [];
  for (const [name, ms] of Object.entries({ c: 30, a: 10, b: 10, later: 31 })) {
    clock.setTimeout(() => fired.push(`${name}@${clock.now()}`), ms);
  }
  await clock.advance(30);

  expect(fired).toEqual(['a@10', 'b@10', 'c@30']);
  expect(clock.pending).toBe(1);
});

it('fires a timer that a promise sets on the way', async () => {
  const clock = createTestClock(0);
  const wait = () => new Promise((resolve) => clock.setTimeout(resolve, 10));
  const end = vi.fn(() => clock.now());
  void Promise.resolve().then(wait).then(wait).then(end);
  await clock.advance(100);

  expect(end).toHaveReturnedWith(20);
});

it('does not fire a cancelled timer', async () => {
  const clock = createTestClock();
  const callback = vi.fn();
  clock.setTimeout(callback, 10)();
  await clock.advance(10);

  expect(callback).not.toHaveBeenCalled();
});

it.each([-1, Number.NaN, undefined, '10'])('refuses to advance by %j', async (ms) => {
  const clock = createTestClock(0);

  await expect(clock.advance(ms)).rejects.toThrow('clock.advance');
  expect(clock.now()).toBe(0);
});
