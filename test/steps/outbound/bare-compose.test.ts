import { online, postWithTimeout, prepare, render } from 'chatlane';
import { outboundContext } from 'chatlane/testing';
import compose from 'koa-compose';
import { expect, it, vi } from 'vitest';

const steps = (platform?) => compose([render(), prepare(platform), online(platform), postWithTimeout()]);

it('posts under bare koa-compose, and then calls what follows', async () => {
  const ctx = outboundContext({ message: { title: 'Title', body: 'Body' } });
  const after = vi.fn(() => [...ctx.posts]);
  await steps()(ctx, after);

  expect(after).toHaveReturnedWith(['Title\n\nBody']);
});

it("rejects with a step's error, and posts nothing", async () => {
  const ctx = outboundContext();

  await expect(steps({ online: () => false })(ctx)).rejects.toThrow('offline');
  expect(ctx.posts).toEqual([]);
});
