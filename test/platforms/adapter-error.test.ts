import { expect, it } from 'vitest';
import { noteAnswer, withAnswer } from '../../src/platforms/adapter-error.js';
import { failureOf, gate } from '../support/channel.js';

async function refusedAfter(waiting: Promise<void>, status: number) {
  await waiting;
  noteAnswer({ response: { status } });
  throw new Error('Refused.');
}

it("gives each call's error its own answer, whichever other calls have ended meanwhile", async () => {
  const slow = gate();
  const first = failureOf(withAnswer(() => refusedAfter(slow.opened, 502)));
  await withAnswer(async () => {});
  await new Promise(setImmediate);
  slow.open();
  expect(await first).toMatchObject({ response: { status: 502 } });

  await new Promise(setImmediate);
  const afterIdle = failureOf(withAnswer(() => refusedAfter(new Promise(setImmediate), 429)));
  expect(await afterIdle).toMatchObject({ response: { status: 429 } });
});
