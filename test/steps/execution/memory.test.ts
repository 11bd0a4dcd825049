import { loadMemory, remember, respond } from 'chatlane';
import { executionContext, runStep } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';

const said = (content: string) => ({ role: 'assistant' as const, content });
const turn = (text: string, taint: string[] = []) => ({
  messages: [{ role: 'user' as const, content: text }, said(`re: ${text}`)],
  taint,
});

it('loads the newest whole turns, and their taint alone', async () => {
  const turns = [turn('1', ['old']), turn('2', ['web']), turn('3')];
  const ctx = executionContext({ turns, maxMessages: 5, taint: [], history: [said('from a step')] });
  await runStep(loadMemory(), ctx);

  expect(ctx.history.map(({ content }) => content)).toEqual(['2', 're: 2', '3', 're: 3', 'from a step']);
  expect(ctx.taint).toEqual(['web']);
});

it.each([loadMemory, remember])('passes an agent without memory on', async (step) => {
  expect(await runStep(step(), executionContext())).toEqual({ calledNext: true });
});

it('remembers the message with its answer and its taint', async () => {
  const ctx = executionContext({ text: '1', turns: [], taint: [] });
  await runStep(remember(), ctx, () => {
    ctx.answer.push(said('re: 1'));
    ctx.addTaint('web');
  });

  expect(ctx.saved).toEqual([turn('1', ['web'])]);
});

it.each([
  [undefined, 1],
  ['merged', 0],
])('responds unless the message is skipped: %s', async (skipped, times) => {
  const run = vi.fn();
  expect(await runStep(respond(), executionContext({ run, skipped }))).toEqual({ calledNext: true });
  expect(run).toHaveBeenCalledTimes(times);
});
