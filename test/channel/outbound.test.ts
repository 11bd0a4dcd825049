import { ValidationError } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { failureOf, gate, startedChannel, testChannel } from '../support/channel.js';

const message = { kind: 'message', key: 'key', body: 'hi' };
const approval = {
  kind: 'approval',
  key: 'key',
  title: 'Deploy?',
  body: 'To production.',
  approvalId: 'a1',
  expiresAt: new Date(0),
};
const approvalUrl = ({ approvalId }) => `https://bot.example/${approvalId}`;

it('posts the title, a blank line and the body as raw text', async () => {
  const { channel, adapter, address } = await startedChannel();
  const post = vi.spyOn(adapter, 'postMessage');
  await channel.out({ ...message, title: 'Title', body: '**Body**' }, address);

  expect(post).toHaveBeenCalledExactlyOnceWith('test:direct', { raw: 'Title\n\n**Body**' });
});

it('posts a new message each time, whatever the slot', async () => {
  const { channel, adapter, address } = await startedChannel();
  await channel.out({ ...message, slot: 'status' }, address);
  await channel.out({ ...message, key: 'next', slot: 'status', body: 'done' }, address);

  expect(adapter.posts.map(({ text }) => text)).toEqual(['hi', 'done']);
});

it('posts 4,096 characters, and refuses one more without splitting', async () => {
  const { send, adapter } = await startedChannel();
  await send('x'.repeat(4096));

  await expect(send('x'.repeat(4097))).rejects.toThrow(ValidationError);
  expect(adapter.posts).toHaveLength(1);
});

it.each([
  ['kind', { ...message, kind: 'secret' }],
  ['key', { ...message, key: '' }],
  ['body', { ...message, body: { text: 'secret' } }],
  ['expiresAt', { ...approval, expiresAt: new Date(Number.NaN) }],
  ['options', { ...approval, options: ['secret'] }],
])('refuses a message with a wrong %s, and names the field', async (field, wrong) => {
  const { channel, address } = await startedChannel({ approvalUrl });
  const error = await failureOf(channel.out(wrong, address));

  expect(error).toBeInstanceOf(ValidationError);
  expect(error.message).toMatch(new RegExp(`^(?!.*secret).*"${field}`));
});

describe('addresses', () => {
  it('sends to defaultAddress unless given another', async () => {
    const defaultAddress = testChannel().channel.to({ adapter: 'test', threadId: 'test:ops' });
    const { channel, adapter, address } = await startedChannel({ defaultAddress });
    await channel.out(message);
    await channel.out(message, address);

    expect(channel.defaultAddress).toBe(defaultAddress);
    expect(adapter.posts.map(({ threadId }) => threadId)).toEqual(['test:ops', 'test:direct']);
  });

  it('takes a chat as defaultAddress', () => {
    const target = { adapter: 'test', threadId: 'test:ops' };
    const { channel } = testChannel({ defaultAddress: target });

    expect(channel.defaultAddress).toBe(channel.to(target));
  });

  it.each([undefined, '', 'secret', `chat:${Buffer.from('["secret","secret"]').toString('base64url')}`])(
    'refuses a send to %j',
    async (address) => {
      const { channel, adapter } = await startedChannel();
      const error = await failureOf(channel.out(message, address));

      expect(error).toBeInstanceOf(ValidationError);
      expect(error.message).not.toContain('secret');
      expect(adapter.posts).toEqual([]);
    },
  );

  it.each([undefined, { adapter: 'slack', threadId: 'a' }, { adapter: 'test' }, { adapter: 'test', threadId: 'a\n' }])(
    'makes no address of %j',
    (target) => {
      expect(() => testChannel().channel.to(target)).toThrow(ValidationError);
    },
  );
});

describe('an approval', () => {
  async function posted(fields) {
    const { channel, adapter, address } = await startedChannel({ approvalUrl });
    await channel.out({ ...approval, ...fields }, address);
    return adapter.posts[0].text;
  }

  it('is its prose, its expiry and its link', async () => {
    expect(await posted({})).toBe(
      'Deploy?\n\nTo production.\n\nExpires: 1970-01-01T00:00:00.000Z\nApprove or deny: https://bot.example/a1',
    );
  });

  it('lists its options without their detail', async () => {
    const options = [
      { id: 'eu', label: 'Europe', detail: 'secret' },
      { id: 'us', label: 'America' },
    ];

    expect(await posted({ options })).toBe(
      'Deploy?\n\nTo production.\n\n- eu: Europe\n- us: America\n\nExpires: 1970-01-01T00:00:00.000Z\nChoose and approve or deny: https://bot.example/a1',
    );
  });

  it('loses only prose when it is too long', async () => {
    const text = await posted({ body: '🙂'.repeat(2500), options: [{ id: 'eu', label: 'Europe' }] });

    expect(text.length).toBeLessThanOrEqual(4096);
    expect(text).toMatch(/^Deploy\?\n\n🙂{1900,}…\n\n- eu: Europe\n\nExpires: .*\n.*: https:\/\/bot\.example\/a1$/u);
  });

  it('needs approvalUrl', async () => {
    const { channel, address } = await startedChannel();

    await expect(channel.out(approval, address)).rejects.toThrow('approvalUrl');
  });
});

describe('a send that fails', () => {
  it("rejects with chat_request and the adapter's error as its cause", async () => {
    const { send, adapter, errors } = await startedChannel();
    const cause = new Error('500');
    adapter.fail(1, cause);

    await expect(send()).rejects.toMatchObject({ code: 'chat_request', cause, retryable: true });
    expect(errors).toEqual([]);
  });

  it.each([undefined, 500])(
    'by timeoutMs %s may be sent again, and its late completion is reported',
    async (timeoutMs) => {
      const { send, adapter, clock, errors } = await startedChannel({ timeoutMs });
      const slow = gate();
      const post = vi.spyOn(adapter, 'postMessage').mockReturnValueOnce(slow.opened);
      const [error] = await Promise.all([failureOf(send()), clock.advance(timeoutMs ?? 30_000)]);
      await send();
      slow.open();
      await clock.advance(0);

      expect(error).toMatchObject({ code: 'chat_request', message: expect.stringContaining('may still be delivered') });
      expect(post).toHaveBeenCalledTimes(2);
      expect(errors).toMatchObject([{ code: 'chat_request', message: expect.stringContaining('completed late') }]);
    },
  );

  it('before the start or after the stop posts nothing', async () => {
    const { channel, send, adapter, address } = await startedChannel();
    await channel.stop();
    const nothingSent = { code: 'chat_request', retryable: true, mayBeDelivered: false };

    await expect(testChannel().channel.out(message, address)).rejects.toMatchObject(nothingSent);
    await expect(send()).rejects.toMatchObject(nothingSent);
    expect(adapter.posts).toEqual([]);
  });
});
