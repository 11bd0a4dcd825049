import { InvalidAgentDefinitionError } from 'chatlane';
import { createTestHost } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { testChannel } from '../support/channel.js';

const pass = (_ctx, next) => next();
const outbound = () => testChannel().channel.outbound;

it('lists the default steps in order', () => {
  const { channel } = testChannel();

  expect(channel.intake.names.join(' ')).toBe(
    'skipSelf validateIds allowMessage checkText resolveInvoker dispatchWithRetry',
  );
  expect(channel.outbound.names.join(' ')).toBe('render prepare online postWithTimeout');
});

it.each([
  [(stack) => stack.use(pass, 'a').use(pass, 'b'), 'a b render prepare online postWithTimeout'],
  [(stack) => stack.before('render', pass, 'a').use(pass, 'b'), 'b a render prepare online postWithTimeout'],
  [
    (stack) => stack.use(pass, 'a').before('a', pass, 'b').after('b', pass, 'c'),
    'b c a render prepare online postWithTimeout',
  ],
  [(stack) => stack.after('postWithTimeout', pass, 'a'), 'render prepare online postWithTimeout a'],
  [(stack) => stack.replace('online', pass), 'render prepare online postWithTimeout'],
  [(stack) => stack.remove('render').use(pass), 'pass prepare online postWithTimeout'],
  [(stack) => stack.use((_, next) => next()), 'anonymous render prepare online postWithTimeout'],
])('places and names steps (%#)', (edit, names) => {
  expect(edit(outbound()).names.join(' ')).toBe(names);
});

it("keeps one channel's edits from another", () => {
  outbound().remove('online');

  expect(outbound().names).toContain('online');
});

describe.each(['before', 'after', 'replace', 'remove'])('%s', (method) => {
  it('refuses an unknown anchor, and lists the steps', () => {
    expect(() => outbound()[method]('rendr', pass)).toThrow(
      new InvalidAgentDefinitionError(
        'Unknown outbound step "rendr". The steps are: render, prepare, online, postWithTimeout',
      ),
    );
  });

  it('refuses an ambiguous anchor', () => {
    expect(() => outbound().use(pass, 'online')[method]('online', pass)).toThrow('Ambiguous outbound step "online"');
  });
});

it('refuses a step that is no function, and swapped arguments', () => {
  expect(() => outbound().use(undefined)).toThrow('is a function (ctx, next)');
  expect(() => outbound().use('name', pass)).toThrow('is a function (ctx, next)');
});

it.each([
  ['intake', 'checkText'],
  ['outbound', 'online'],
])('refuses edits of %s while started, and takes them again after the stop', async (side, anchor) => {
  const { channel } = testChannel();
  const stack = channel[side];
  await channel.start(createTestHost());

  expect(() => stack.use(pass)).toThrow('cannot be edited while its channel is started');
  for (const method of ['before', 'after', 'replace', 'remove']) {
    expect(() => stack[method](anchor, pass)).toThrow('cannot be edited');
  }
  await channel.stop();
  expect(stack.remove(anchor).names).not.toContain(anchor);
});
