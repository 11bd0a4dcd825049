import { expect, it, onTestFinished, vi } from 'vitest';
import { startedChannel, throwing } from '../support/channel.js';

function captureLog() {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  return () => log.mock.calls.map((parts) => parts.join(' '));
}

it('logs without onError: the kind and origin of the cause, and none of its words', async () => {
  const lines = captureLog();
  const { deliver, host } = await startedChannel({ onError: undefined });
  host.fail(Infinity, Object.assign(new TypeError('secret\n    at secret'), { code: 'ECONNREFUSED' }));
  await deliver('secret');

  expect(lines()).toEqual([
    expect.stringMatching(/could not be stored.*TypeError \(ECONNREFUSED\) at .*reporting\.test/s),
  ]);
  expect(lines()[0]).not.toContain('secret');
});

it('logs nothing when onError takes the error', async () => {
  const lines = captureLog();
  const { deliver, errors } = await startedChannel();
  await deliver('');

  expect([errors.length, lines()]).toEqual([1, []]);
});

it.each([
  ['throws', throwing(new Error('bug')), 2],
  ['rejects', () => Promise.reject('bug'), 2],
  ['never settles', () => new Promise(() => {}), 0],
])('answers as usual when onError %s', async (_, onError, logged) => {
  const lines = captureLog();
  const { deliver, host } = await startedChannel({ onError });
  host.fail(3);

  expect([await deliver(''), await deliver(), await deliver()]).toEqual([200, 503, 200]);
  expect(lines()).toEqual(Array(logged).fill(expect.stringContaining('onError threw')));
});
