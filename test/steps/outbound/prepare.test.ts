import { prepare, ValidationError } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';
import { throwing } from '../../support/channel.js';

it.each([undefined, {}])("sets the adapter's post without calling it (platform: %j)", async (platform) => {
  const ctx = outboundContext({ text: 'hi' });

  expect(await runStep(prepare(platform), ctx)).toEqual({ calledNext: true });
  expect(ctx.posts).toEqual([]);
  await ctx.post(ctx.signal);
  expect(ctx.posts).toEqual(['hi']);
});

it("sets the platform's post, made from the target, the text and the key", async () => {
  const post = vi.fn();
  const platform = { prepare: vi.fn(() => post) };
  const ctx = outboundContext({ text: 'hi' });
  await runStep(prepare(platform), ctx);

  expect(platform.prepare).toHaveBeenCalledWith({ adapter: 'test', threadId: 'test:direct', text: 'hi', key: 'key-1' });
  expect(ctx.post).toBe(post);
});

it("lets the platform's throw through as it is", async () => {
  const error = new RangeError('no such room');

  await expect(runStep(prepare({ prepare: throwing(error) }), outboundContext({ text: 'hi' }))).rejects.toBe(error);
});

it('refuses a text that has grown past the limit', async () => {
  await expect(runStep(prepare(), outboundContext({ text: 'abc', maxChars: 2 }))).rejects.toThrow(ValidationError);
});

it('says which step is missing when there is no text', async () => {
  await expect(runStep(prepare(), outboundContext())).rejects.toThrow('Put "render" before it');
});
