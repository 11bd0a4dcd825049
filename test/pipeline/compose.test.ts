import { acceptAttachments, compose, splitText, when } from 'chatlane';
import { createTestHost, executionContext, runStep } from 'chatlane/testing';
import { expect, it, onTestFinished } from 'vitest';
import { testChannel } from '../support/channel.js';

async function start(edit) {
  const { channel, adapter, errors } = testChannel();
  const host = createTestHost();
  edit(channel);
  await channel.start(host);
  onTestFinished(() => channel.stop());
  const out = (body: string) =>
    channel.out({ kind: 'message', key: 'k', body }, channel.to({ adapter: 'test', threadId: 'test:direct' }));
  const post = async (message = {}) => (await channel.in!(adapter.request(message))).status;
  return { adapter, errors, host, out, post };
}

const redact = (ctx, next) => {
  ctx.message.body = ctx.message.body.replaceAll('secret', 'hidden');
  return next();
};

it.each([
  ['a group', compose([splitText(), redact])],
  ['groups in a group', compose([compose([when(() => true, splitText())]), compose([redact])])],
])('passes each part of a split through the rest of %s', async (_, group) => {
  const { adapter, out, errors } = await start(({ outbound }) => outbound.use(group));
  await out('secret '.repeat(1000));
  await out('secret');

  expect(adapter.posts.map(({ text }) => text.split(' ')[0])).toEqual(['hidden', 'hidden', 'hidden']);
  expect(errors).toEqual([]);
});

it('answers no webhook before its run is stored, though a step in a group did not await next()', async () => {
  const slow = (_, next) => new Promise(setImmediate).then(next);
  const { host, post } = await start(({ intake }) => intake.use(compose([(_, next) => void next()])).use(slow));

  expect(await post()).toBe(200);
  expect(host.runs).toHaveLength(1);
});

it('gives a step in a group the outcome of the one after it', async () => {
  const seen: unknown[] = [];
  const watch = (ctx, next) => next().then(() => seen.push(ctx.outcome));
  const { post } = await start(({ intake }) => intake.use(compose([watch, function closed() {}])));
  await post();

  expect(seen).toEqual([{ status: 'skipped', reason: 'closed' }]);
});

it('does not hide a step that would serve strangers', async () => {
  const group = compose([(_, next) => next(), acceptAttachments({ save: () => 'ref' })]);
  const { post, errors } = await start(({ intake }) => intake.use(group));

  expect(await post({ attachments: [{ type: 'file', data: Buffer.from('x') }] })).toBe(503);
  expect(errors).toMatchObject([{ cause: { message: expect.stringContaining('stands before') } }]);
});

it('is tested alone like any step', async () => {
  const say = (text: string) => (ctx, next) => ctx.reply(text).then(next);
  const ctx = executionContext();
  const group = compose([say('a'), when(async () => false, say('b')), say('c')]);

  expect(await runStep(group, ctx)).toEqual({ calledNext: true });
  expect(ctx.replies).toEqual(['a', 'c']);
});

it('names what is no step', () => {
  expect(() => compose([undefined as never])).toThrow('compose: "0"');
  expect(() => when(true as never, redact)).toThrow('"predicate"');
});
