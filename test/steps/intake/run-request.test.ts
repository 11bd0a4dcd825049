import { chat, dispatchWithRetry } from 'chatlane';
import { createTestHost, intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

async function runFor(options, edit = (_ctx) => {}) {
  const ctx = intakeContext({ threadId: 'room', ...options });
  edit(ctx);
  await runStep(dispatchWithRetry(), ctx);
  return ctx.host.runs[0];
}

it.each([
  ['channel', { channel: { name: 'other' } }],
  ['adapter', { adapter: 'other' }],
  ['thread', { threadId: 'other' }],
  ['sender', { author: { userId: 'other' } }],
  ['message id', { id: 'other' }],
])('gives another %s another key', async (_, change) => {
  expect((await runFor(change)).idempotencyKey).not.toBe((await runFor({})).idempotencyKey);
});

it('keeps the parts of the key apart', async () => {
  const one = await runFor({ author: { userId: 'a:b' }, id: 'c' });
  const other = await runFor({ author: { userId: 'a' }, id: 'b:c' });

  expect(one.idempotencyKey).not.toBe(other.idempotencyKey);
});

it('keeps the key and the address when a step edits the payload', async () => {
  const { idempotencyKey, address } = await runFor({});
  const edited = await runFor({ text: 'edited' }, ({ payload }) => {
    payload.threadId = 'elsewhere';
    payload.message.id = 'another';
  });

  expect(edited).toMatchObject({ idempotencyKey, address, input: { threadId: 'elsewhere' } });
});

it.each([0, false, null])('keeps the invoker %s', async (invoker) => {
  expect(await runFor({ invoker })).toHaveProperty('invoker', invoker);
});

it("takes an agent's first subscription that matches", async () => {
  const channels = [chat.on({ id: 'no', filter: () => false }), chat.on({ id: 'first' }), chat.on({ id: 'second' })];
  const host = createTestHost({ agents: [{ name: 'agent', channels }] });
  await runFor({ host });

  expect(host.runs).toMatchObject([{ subscriptionId: 'first' }]);
});
