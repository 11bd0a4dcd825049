import { createTestHost } from 'chatlane/testing';
import { expect, it } from 'vitest';

const run = (agent = 'a', idempotencyKey = '1') => ({ agent, idempotencyKey, input: { text: 'hi' } });

it('stores one run per agent and key', async () => {
  const host = createTestHost();
  const results = await Promise.all([run(), run('b'), run('a', '2'), run()].map(host.dispatch));

  expect(results.map(({ runId, deduplicated }) => `${runId} ${deduplicated}`)).toEqual([
    'run-1 false',
    'run-2 false',
    'run-3 false',
    'run-1 true',
  ]);
  expect(host.runs).toHaveLength(3);
});

it('stores a copy, as a real store would', async () => {
  const [host, request] = [createTestHost(), run()];
  await host.dispatch(request);
  request.input.text = 'edited';

  expect(host.runs).toEqual([run()]);
});

it('fails as often as told, with the given error, and until told to stop', async () => {
  const [host, error] = [createTestHost(), new Error('disk full')];
  host.fail(1, error);
  await expect(host.dispatch(run())).rejects.toBe(error);
  await host.dispatch(run());

  host.fail(Infinity);
  await expect(host.dispatch(run('b'))).rejects.toThrow('told to fail');
  await expect(host.dispatch(run('b'))).rejects.toThrow('told to fail');
  host.fail(0);
  await host.dispatch(run('c'));
  expect(host.runs.map(({ agent }) => agent)).toEqual(['a', 'c']);
});
