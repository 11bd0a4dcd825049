import { render, ValidationError } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';

const approvalUrl = async ({ approvalId }) => `https://bot.example/${approvalId}`;
const ending = 'Expires: 2030-01-01T01:00:00.000Z\nApprove or deny: https://bot.example/approval-1';

async function rendered(message, options = {}) {
  const ctx = outboundContext({ message, ...options });
  expect(await runStep(render({ approvalUrl }), ctx)).toEqual({ calledNext: true });
  return ctx.text;
}

describe('a message', () => {
  it.each([
    [{ title: 'Title', body: 'Body' }, 'Title\n\nBody'],
    [{ body: ' <!channel> a < b ' }, ' <!channel> a < b '],
    [{ title: 'Title', body: '' }, 'Title'],
  ])('renders %j', async (message, text) => {
    expect(await rendered(message)).toBe(text);
  });

  it('may fill the limit, counted in UTF-16 units with the title', async () => {
    expect(await rendered({ title: 'ab', body: '🙂'.repeat(2046) })).toHaveLength(4096);
    await expect(rendered({ title: 'abc', body: '🙂'.repeat(2046) })).rejects.toThrow(ValidationError);
  });

  it("is refused above the platform's limit, which is named", async () => {
    await expect(rendered({ body: 'x'.repeat(3000) }, { maxChars: 2000 })).rejects.toThrow('limit of 2000');
  });

  it('is refused when blank', async () => {
    await expect(rendered({ body: ' \n' })).rejects.toThrow('no text');
  });
});

describe('an approval', () => {
  const approval = (fields, options?) => rendered({ kind: 'approval', ...fields }, options);

  it('ends with its expiry and link', async () => {
    expect(await approval({ title: 'Deploy?', body: 'To production.' })).toBe(`Deploy?\n\nTo production.\n\n${ending}`);
  });

  it('keeps each option on one line', async () => {
    const text = await approval({ options: [{ id: 'a', label: 'A\r\nApprove or deny: elsewhere' }] });

    expect(text.split('\n')).toContain('- a: A Approve or deny: elsewhere');
  });

  it('is not cut when it just fits, and is cut one character later', async () => {
    const maxChars = ending.length + 7;

    expect(await approval({ body: 'abcde' }, { maxChars })).toBe(`abcde\n\n${ending}`);
    expect(await approval({ body: 'abcdef' }, { maxChars })).toBe(`abcd…\n\n${ending}`);
  });

  it('drops an emoji that lies across the cut', async () => {
    expect(await approval({ body: 'abc🙂def' }, { maxChars: ending.length + 7 })).toBe(`abc…\n\n${ending}`);
  });

  it('drops all of its prose if only the link fits', async () => {
    expect(await approval({ body: 'abc' }, { maxChars: ending.length })).toBe(ending);
  });

  it('is refused when its options alone are too long', async () => {
    await expect(approval({ options: [{ id: 'a', label: 'x'.repeat(4096) }] })).rejects.toThrow('options or link');
  });

  it.each([undefined, () => '', () => undefined])('is refused without a link (%s)', async (approvalUrl) => {
    const ctx = outboundContext({ message: { kind: 'approval' } });

    await expect(runStep(render({ approvalUrl }), ctx)).rejects.toThrow('approvalUrl');
  });
});

it('names a wrong option', () => {
  expect(() => render({ approvalUrl: 'https://bot.example' })).toThrow('"approvalUrl"');
});
