import { ChatError, type IntakeOutcome, logger, ValidationError } from 'chatlane';
import { intakeContext, outboundContext, runStep } from 'chatlane/testing';
import { afterEach, expect, it, vi } from 'vitest';

const pinoLike = () => ({ info: vi.fn(), warn: vi.fn(), error: vi.fn() });
const consoleInfo = () => vi.spyOn(console, 'info').mockImplementation(() => {}).mock.calls;
const accepted: IntakeOutcome = { status: 'accepted', runs: [{ agent: 'a', runId: 'run-1', deduplicated: false }] };
const HOSTILE = 'a\nb\rc\u2028d\u2029e\u0085f\x1b[2Kg\x9bh\u202ei" outcome=accepted %s';

afterEach(() => vi.restoreAllMocks());

it.each([undefined, console])('writes one line to the console, with no text or id', async (log) => {
  const lines = consoleInfo();
  const ctx = intakeContext();
  await runStep(logger({ log }), ctx, async () => {
    await ctx.clock.advance(12);
    ctx.outcome = accepted;
  });

  expect(lines).toEqual([
    ['chatlane intake channel=chat adapter=test outcome=accepted event=direct runs=1 runId=run-1 durationMs=12'],
  ]);
});

it.each<['info' | 'warn' | 'error', IntakeOutcome, object]>([
  ['info', { status: 'skipped', reason: 'bot' }, { reason: 'bot' }],
  ['warn', { status: 'refused', error: new ValidationError('secret') }, { error: 'ValidationError' }],
  ['error', { status: 'failed', error: new TypeError('secret') }, { error: 'TypeError' }],
])('gives a logger fields at level %s', async (level, outcome, details) => {
  const log = pinoLike();
  await runStep(logger({ log }), intakeContext({ outcome }));

  const fields = { channel: 'chat', adapter: 'test', event: 'direct', outcome: outcome.status, durationMs: 0 };
  expect(log[level].mock.calls).toEqual([[{ ...fields, ...details }, 'chatlane intake']]);
});

it('logs a send, and passes on the error of one that failed', async () => {
  const log = pinoLike();
  const error = new ChatError('chat_request', 'secret', { retryAfterMs: 5 });

  await runStep(logger({ log }), outboundContext());
  await expect(runStep(logger({ log }), outboundContext(), () => Promise.reject(error))).rejects.toBe(error);

  const fields = { channel: 'chat', adapter: 'test', kind: 'message', durationMs: 0 };
  expect(log.info.mock.calls).toEqual([[{ ...fields, outcome: 'sent' }, 'chatlane outbound']]);
  expect(log.error.mock.calls).toEqual([
    [{ ...fields, outcome: 'failed', error: 'chat_request', retryAfterMs: 5 }, 'chatlane outbound'],
  ]);
});

it('adds ids and text separately, when asked', async () => {
  const lines = consoleInfo();
  await runStep(logger({ ids: true }), intakeContext({ outcome: accepted }));
  await runStep(logger({ ids: true }), outboundContext());
  await runStep(logger({ text: true }), outboundContext({ message: { body: 'Привет 😀' } }));

  expect(lines.map(([line]) => String(line).split('durationMs=0 ')[1])).toEqual([
    'threadId=test:direct messageId=message-1 authorId=user-1',
    'threadId=test:direct key=key-1',
    'text="Привет 😀"',
  ]);
});

it('lets no text, id or reason forge a line or a field', async () => {
  const lines = consoleInfo();
  const log = pinoLike();
  const ctx = intakeContext({ text: HOSTILE, id: HOSTILE, outcome: { status: 'skipped', reason: HOSTILE } });
  await runStep(logger({ ids: true, text: true }), ctx);
  await runStep(logger({ ids: true, text: true, log }), ctx);

  const [line] = lines.flat() as [string];
  const quoted = /"(?:[^"\\]|\\.)*"/g;
  expect(line).toMatch(/^[ -~]+$/);
  expect(line.match(quoted)?.map((value) => JSON.parse(value))).toEqual([HOSTILE, HOSTILE, HOSTILE]);
  expect(line.replace(quoted, '')).not.toContain('accepted');
  expect(Object.values(log.info.mock.calls[0]![0]).join()).toMatch(/^[ -~]+$/);
});

it.each([
  ['throws', () => JSON.parse('')],
  ['rejects', () => Promise.reject(new Error('full disk'))],
])('changes no outcome when the log %s', async (_, write) => {
  const step = logger({ log: { info: write, warn: write, error: write } });
  const [message, send] = [intakeContext({ outcome: accepted }), outboundContext()];
  const error = new Error('down');

  await runStep(step, message);
  await expect(runStep(step, send, () => Promise.reject(error))).rejects.toBe(error);

  expect(message.outcome).toBe(accepted);
  await expect.poll(() => [message.reported.length, send.reported.length]).toEqual([1, 1]);
});

it('names a log that lacks a level', () => {
  expect(() => logger({ log: { info() {} } as never })).toThrow(/logger: "log.warn"/);
});
