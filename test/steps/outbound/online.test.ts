import { online } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';

const nothingSent = { code: 'chat_request', retryable: true, mayBeDelivered: false };

it.each([undefined, {}, { online: () => true }])('goes on with the platform %o', async (platform) => {
  expect(await runStep(online(platform), outboundContext())).toEqual({ calledNext: true });
});

it('fails the send while the platform is offline', async () => {
  const later = vi.fn();

  await expect(runStep(online({ online: () => false }), outboundContext(), later)).rejects.toMatchObject(nothingSent);
  expect(later).not.toHaveBeenCalled();
});

it('fails the send of a stopping channel without asking the platform', async () => {
  const platform = { online: vi.fn(() => true) };
  const ctx = outboundContext({ stopping: AbortSignal.abort() });

  await expect(runStep(online(platform), ctx)).rejects.toMatchObject(nothingSent);
  expect(platform.online).not.toHaveBeenCalled();
});
