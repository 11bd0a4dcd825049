import { render, ValidationError } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { failureOf } from '../../support/channel.js';

const unit = fc.constantFrom('a', ' ', '\n', '&', '🙂', '𝒳', '語');
// A repeated pattern, since plain random strings stay far below any limit.
const text = (maxRepeats) =>
  fc
    .tuple(fc.string({ unit, minLength: 1, maxLength: 6 }), fc.nat(maxRepeats))
    .map(([pattern, times]) => pattern.repeat(times));

const approvals = fc.record({
  title: fc.option(text(300), { nil: undefined }),
  body: text(1500),
  labels: fc.array(text(60), { maxLength: 4 }),
  approvalId: fc.uuid(),
  maxChars: fc.constantFrom(300, 2000, 4096),
  escaped: fc.boolean(),
});

it('always fits, keeps its link and splits no surrogate pair', async () => {
  const reached = { whole: 0, cut: 0, cutBeforePair: 0, cutWithEscapes: 0, refused: 0 };

  await fc.assert(
    fc.asyncProperty(approvals, async ({ title, body, labels, approvalId, maxChars, escaped }) => {
      const size = (text) => (escaped ? text.replaceAll('&', '&amp;') : text).length;
      const options = labels.map((label, index) => ({ id: `o${index}`, label }));
      const ctx = outboundContext({
        message: { kind: 'approval', title, body, options, approvalId },
        maxChars,
        fits: (text) => size(text) <= maxChars,
      });
      const link = `https://bot.example/?a=1&id=${approvalId}`;
      const prose = [title, body].filter(Boolean).join('\n\n');
      const ending = [
        ...options.map(({ id, label }) => `- ${id}: ${label.replace(/\n+/g, ' ')}`),
        `${options.length > 0 ? '\n' : ''}Expires: 2030-01-01T01:00:00.000Z`,
        `${options.length > 0 ? 'Choose and approve' : 'Approve'} or deny: ${link}`,
      ].join('\n');

      const error = await failureOf(runStep(render({ approvalUrl: () => link }), ctx));

      // Only the prose may be cut, so nothing goes out when the rest is too long by itself.
      if (size(ending) > maxChars) {
        expect(error).toBeInstanceOf(ValidationError);
        reached.refused++;
        return;
      }
      expect(error).toBeUndefined();
      expect(size(ctx.text)).toBeLessThanOrEqual(maxChars);
      expect(ctx.text.slice(-ending.length)).toBe(ending);
      expect(ctx.text.isWellFormed()).toBe(true);
      const kept = ctx.text.slice(0, -ending.length).replace(/…?\n\n$/, '');
      expect(prose.slice(0, kept.length)).toBe(kept);
      if (kept === prose) {
        reached.whole++;
        return;
      }

      const following = String.fromCodePoint(prose.codePointAt(kept.length));
      expect(size(`${kept}${following}…\n\n${ending}`)).toBeGreaterThan(maxChars);
      reached.cut++;
      if (following.length === 2 && size(ctx.text) < maxChars) reached.cutBeforePair++;
      if (size(kept) > kept.length) reached.cutWithEscapes++;
    }),
    { seed: 20_300_101, numRuns: 600 },
  );

  for (const [kind, count] of Object.entries(reached)) expect(count, kind).toBeGreaterThan(20);
});
