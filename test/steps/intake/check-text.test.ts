import { checkText, ValidationError } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

it.each(['0', '🙂', '  two\r\nlines '])('passes on %j unchanged', async (text) => {
  const ctx = intakeContext({ text });

  expect(await runStep(checkText(), ctx)).toEqual({ calledNext: true });
  expect(ctx.payload.message.text).toBe(text);
});

it.each(['', ' \r\n\t', '\u3000\u00a0', null])('refuses %j as no text', async (text) => {
  const ctx = intakeContext({ text });

  expect(await runStep(checkText(), ctx)).toEqual({ calledNext: false });
  expect(ctx.outcome).toEqual({
    status: 'refused',
    error: new ValidationError('A message was refused: it has no text.'),
  });
});

it('refuses attachments even with a caption, which it does not quote', async () => {
  const ctx = intakeContext({ text: 'secret', attachments: [{ type: 'image' }] });

  expect(await runStep(checkText(), ctx)).toEqual({ calledNext: false });
  expect(ctx.outcome).toEqual({ status: 'refused', error: expect.any(ValidationError) });
  expect(ctx.outcome.error.message).toContain('attachments');
  expect(ctx.outcome.error.message).not.toContain('secret');
});

it('takes a text that an earlier step supplied', async () => {
  const ctx = intakeContext({ text: '' });
  ctx.payload.message.text = 'transcribed';

  expect(await runStep(checkText(), ctx)).toEqual({ calledNext: true });
});
