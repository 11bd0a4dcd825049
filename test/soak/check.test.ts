import { expect, it } from 'vitest';
import { check, type Evidence } from './check.js';
import type { ToolEvent } from './check-tools.js';
import { CAUSES, type Cause, HANDED_BACK, UNFINISHED, type Update } from './traffic.js';

const run = (id: number, status = 'done') => ({ text: `question-${id}`, status });
const post = (id: number, other = {}) => ({
  chat: 1,
  text: `question-${id} has this answer`,
  life: 2,
  at: 20,
  answerLost: false,
  ...other,
});
const endedBy = (cause: 'kill' | 'stop', at = 10) => ({ ended: new Map([[1, { cause, at }]]) });
const SOUND: Evidence = {
  updates: [0, 1].map((id) => ({ id, chat: 1, kind: 'question' })),
  runs: [run(0), run(1)],
  posts: [post(0), post(1)],
  prompts: [[0], [0, 1]],
  sendLog: [],
  toolEvents: [],
  remindAt: new Map(),
  ...endedBy('kill'),
};
const repeatOf = (first: object) => ({ posts: [post(0, { at: 5, ...first }), post(0), post(1)] });

function broken(evidence: Evidence) {
  return Object.entries(check(evidence).violations).flatMap(([name, found]) => (found.length > 0 ? name : []));
}

it.each<[string, Partial<Evidence>, string[]]>([
  ['a sound run', {}, []],
  ['a repeat after a lost answer', repeatOf({ answerLost: true }), []],
  ['a repeat after a kill inside the post', repeatOf({ life: 1 }), []],
  ['a repeat after a later kill', { ...repeatOf({ life: 1 }), sendLog: ['1 question-0'] }, ['repeated without cause']],
  ['a repeat after a stop inside the post', { ...repeatOf({ life: 1 }), ...endedBy('stop') }, []],
  ['a repeat after a timeout inside the post', { ...repeatOf({}), sendLog: ['timeout question-0'] }, []],
  [
    'two repeats after one timeout',
    { posts: [0, 0, 0, 1].map((id) => post(id)), sendLog: ['timeout question-0'] },
    ['repeated without cause'],
  ],
  ['a run that nothing asked for', { runs: [run(0), run(1), run(2)] }, ['stray runs']],
  ['a run steered by no correction', { runs: [{ ...run(0), skipped: 'steered' }, run(1)] }, ['unanswered']],
  ['a repeat beside a live worker', repeatOf({ life: 3 }), ['repeated without cause']],
  ['a missing run', { runs: [run(0)] }, ['lost']],
  ['a second run', { runs: [run(0), run(1), run(1)] }, ['run twice']],
  ['a failed run', { runs: [run(0), run(1, 'failed')] }, ['unanswered']],
  ['half an answer', { posts: [post(0), post(1, { text: 'question-1' })] }, ['unanswered']],
  ['swapped answers', { posts: [post(1), post(0)] }, ['reordered']],
  ['a forgotten turn', { prompts: [[0], [1]] }, ['wrongly remembered']],
  ['an answer in another chat', { posts: [post(0), post(1), post(1, { chat: 2 })] }, ['stray posts']],
])('judges %s', (_, change, expected) => {
  expect(broken({ ...SOUND, ...change })).toEqual(expected);
});

const runsOf = (...texts: string[]) => texts.map((text) => ({ text, status: 'done' }));
const postsOf = (...names: string[]) => names.map((name) => post(0, { text: `${name} has this answer` }));
/** What one process logs of a call. Life 1 is killed at 10. */
const callOf = (text: string, life: number, ...events: ToolEvent['event'][]) =>
  events.map((event) => ({ event, text, life, at: life === 1 ? 5 : 15 }));
const wholeCall = (text: string) => callOf(text, 2, 'started', 'returned', 'stored', 'told', 'left');

const ORDER: Evidence = {
  ...SOUND,
  updates: [{ id: 0, chat: 1, kind: 'order' }],
  runs: runsOf('order-0'),
  posts: postsOf('receipt-0', 'ticket-0', 'order-0'),
  prompts: [[0], [0]],
  toolEvents: wholeCall('order-0'),
};
const calledBefore = (life: number, ...events: ToolEvent['event'][]) => ({
  toolEvents: [...callOf('order-0', life, 'started', ...events), ...ORDER.toolEvents],
});
const REPEATED = ['tool calls repeated without cause'];

it.each<[string, Partial<Evidence>, string[]]>([
  ['a sound call', {}, []],
  ['a repeat after its result was stored', calledBefore(1, 'returned', 'stored'), REPEATED],
  ['a repeat after the model was told', calledBefore(1, 'returned', 'told'), REPEATED],
  ['a repeat after its attempt had ended', calledBefore(1, 'left'), REPEATED],
  ['a repeat beside a live worker', calledBefore(3), REPEATED],
  ['a repeat before the kill', { ...calledBefore(1), ...endedBy('kill', 16) }, REPEATED],
  ['a repeat after a lease that was lost later', calledBefore(3, 'returned', 'stored', 'lost lease'), REPEATED],
  ['a call that never returned', { toolEvents: callOf('order-0', 1, 'started') }, ['tool calls missing']],
  ['a send that stayed owed', { posts: postsOf('receipt-0', 'order-0') }, ['unanswered']],
  ['swapped sends', { posts: postsOf('ticket-0', 'receipt-0', 'order-0') }, ['reordered']],
  ['a repeated send', { posts: [...postsOf('receipt-0'), ...ORDER.posts] }, ['repeated without cause']],
])('judges a tool: %s', (_, change, expected) => {
  expect(broken({ ...ORDER, ...change })).toEqual(expected);
});

const PAYMENT: Evidence = {
  ...ORDER,
  updates: [{ id: 0, chat: 1, kind: 'pay' }],
  runs: runsOf('pay-0'),
  posts: postsOf('pay-0'),
  toolEvents: wholeCall('pay-0'),
};
const TOLD_OF_CUT = callOf('pay-0', 2, 'told of a cut');
const GIVEN_UP = ['payments given up without cause'];

it.each<[string, ToolEvent[], string[]]>([
  ['made once', wholeCall('pay-0'), []],
  ['cut off before its first line', [...callOf('pay-0', 1, 'admitted'), ...TOLD_OF_CUT], []],
  ['given up before its first line, in a live worker', [...callOf('pay-0', 3, 'admitted'), ...TOLD_OF_CUT], GIVEN_UP],
  ['given up in a live worker', [...callOf('pay-0', 3, 'started'), ...TOLD_OF_CUT], GIVEN_UP],
  [
    'given up with its result stored',
    [...callOf('pay-0', 1, 'started', 'returned', 'stored'), ...TOLD_OF_CUT],
    GIVEN_UP,
  ],
  [
    'cut off before its first line, and followed by a call that is held back',
    [...callOf('pay-0', 1, 'admitted'), ...TOLD_OF_CUT, ...callOf('pay-0', 2, 'admitted')],
    [],
  ],
  ['left out in silence', [], ['tool calls missing']],
])('judges a payment that is %s', (_, toolEvents, expected) => {
  expect(broken({ ...PAYMENT, toolEvents })).toEqual(expected);
});

/** The first call of a sound case is cut off, and `then` follows. */
function cutOff(sound: Evidence, cause: Cause, then: ToolEvent[], heldFor = cause): Evidence {
  const { text } = sound.runs[0]!;
  const first = cause === 'kill' ? callOf(text, 1, 'started') : callOf(text, 3, 'started', cause, 'left');
  return { ...sound, updates: [{ ...sound.updates[0]!, heldFor }], toolEvents: [...first, ...then] };
}
const only = (cause: Cause) => ({ kill: 0, stop: 0, timeout: 0, 'lost lease': 0, [cause]: 1 });

it.each(CAUSES)('counts a payment that a %s cuts off, and fails if it begins again', (cause) => {
  expect(broken(cutOff(PAYMENT, cause, TOLD_OF_CUT))).toEqual([]);
  expect(check(cutOff(PAYMENT, cause, TOLD_OF_CUT)).calls.cutOff).toEqual(only(cause));
  expect(broken(cutOff(PAYMENT, cause, PAYMENT.toolEvents))).toEqual(['payments begun again']);
});

it.each(CAUSES)('counts a repeatable call that a %s cuts off, and fails unless it is made again', (cause) => {
  expect(broken(cutOff(ORDER, cause, ORDER.toolEvents))).toEqual([]);
  expect(check(cutOff(ORDER, cause, ORDER.toolEvents)).calls.repeated).toEqual(only(cause));
  expect(broken(cutOff(ORDER, cause, callOf('order-0', 2, 'told of a cut')))).toContain('tool calls missing');
});

it('fails if a fault misses the call that was held for it', () => {
  expect(broken(cutOff(PAYMENT, 'kill', TOLD_OF_CUT, 'timeout'))).toEqual([
    'held calls that their fault did not cut off',
  ]);
});

const skipped = (text: string, as: string) => ({ text, status: 'done', skipped: as });
const inOneChat = (...updates: Omit<Update, 'id' | 'chat'>[]) =>
  updates.map((update, id) => ({ id, chat: 1, ...update }));
const STEERED: Evidence = {
  ...PAYMENT,
  updates: inOneChat({ kind: 'pay', steered: true }, { kind: 'question' }),
  runs: [skipped('pay-0', 'steered'), run(1)],
  posts: [post(1)],
  prompts: [[0], [0], [0, UNFINISHED, 1]],
};

it.each<[string, Partial<Evidence>, string[]]>([
  ['a sound one', {}, []],
  ['a run that is not steered', { runs: runsOf('pay-0', 'question-1') }, ['unanswered']],
  ['the second call made', { toolEvents: [...wholeCall('pay-0'), ...wholeCall('pay-0')] }, ['payments begun again']],
  ['a steered run that answers', { posts: postsOf('pay-0', 'question-1') }, ['stray posts']],
  ['one with no answer', { posts: [] }, ['unanswered']],
  ['the request forgotten', { prompts: [[1]] }, ['wrongly remembered']],
  ['the request not marked as unfinished', { prompts: [[0, 1]] }, ['wrongly remembered']],
  ['its words shown twice', { prompts: [[0, 1, UNFINISHED, 1]] }, ['wrongly remembered']],
])('judges a correction: %s', (_, change, expected) => {
  expect(broken({ ...STEERED, ...change })).toEqual(expected);
});

const TYPED: Evidence = {
  ...SOUND,
  updates: inOneChat({ kind: 'ask' }, { kind: 'typed' }, { kind: 'question' }),
  runs: [...runsOf('ask-0', 'question-2'), skipped('typed-1', 'answered')],
  posts: [post(0, { text: 'query-0 has this answer\n\nAnswered.' }), ...postsOf('typed-1', 'question-2')],
  prompts: [[0], [0, 1], [0, 1, 2]],
};
const CLICKED = {
  updates: inOneChat({ kind: 'ask' }, { kind: 'choice' }),
  runs: runsOf('ask-0'),
  posts: postsOf('query-0', 'choice-1'),
  prompts: [[0], [0, 1]],
};
const EXPIRED = {
  updates: inOneChat({ kind: 'poll' }),
  runs: runsOf('poll-0'),
  posts: postsOf('query-0', 'poll-0'),
  prompts: [[0]],
};

it.each<[string, Partial<Evidence>, string[]]>([
  ['a typed answer', {}, []],
  ['a clicked answer', CLICKED, []],
  ['one that expires', EXPIRED, []],
  ['one that expires before it is posted', { ...EXPIRED, posts: postsOf('poll-0') }, []],
  ['an answer taken for a new request', { runs: runsOf('ask-0', 'typed-1', 'question-2') }, ['unanswered']],
  ['an answer shown twice', { prompts: [[0, 1, 1]] }, ['wrongly remembered']],
  ['an answer forgotten', { prompts: [[0, 2]] }, ['wrongly remembered']],
  ['one asked twice', { posts: [...postsOf('query-0'), ...TYPED.posts] }, ['repeated without cause']],
  ['a click that does not reach the asker', { ...CLICKED, posts: postsOf('query-0') }, ['unanswered']],
  ['a click that starts a run', { ...CLICKED, runs: runsOf('ask-0', 'choice-1') }, ['stray runs']],
  ['one that waits for ever', { ...EXPIRED, runs: [{ text: 'poll-0', status: 'waiting' }] }, ['unanswered']],
])('judges a question: %s', (_, change, expected) => {
  expect(broken({ ...TYPED, ...change })).toEqual(expected);
});

const REMINDER: Evidence = {
  ...SOUND,
  updates: [
    { id: 0, chat: 1, kind: 'remind' },
    { id: 1, chat: 1, kind: 'message' },
  ],
  runs: runsOf('remind-0', 'message-1', 'reminder-0'),
  posts: postsOf('remind-0', 'message-1', 'reminder-0'),
  prompts: [[0], [0]],
  toolEvents: wholeCall('remind-0'),
  remindAt: new Map([[0, 20]]),
};

it.each<[string, Partial<Evidence>, string[]]>([
  ['one on time', {}, []],
  ['one before a later message', { posts: postsOf('remind-0', 'reminder-0', 'message-1') }, []],
  ['an early one', { remindAt: new Map([[0, 21]]) }, ['reminded early']],
  ['one queued early', { runs: REMINDER.runs.map((run) => ({ ...run, createdAt: new Date(19) })) }, ['reminded early']],
  ['one never stored', { runs: runsOf('remind-0', 'message-1') }, ['lost']],
  ['one never sent', { posts: postsOf('remind-0', 'message-1') }, ['unanswered']],
  ['one stored twice', { runs: [...REMINDER.runs, ...runsOf('reminder-0')] }, ['run twice']],
  ['one sent twice', { posts: [...REMINDER.posts, ...postsOf('reminder-0')] }, ['repeated without cause']],
  ['one that overtakes its run', { posts: postsOf('reminder-0', 'remind-0', 'message-1') }, ['reordered']],
])('judges a reminder: %s', (_, change, expected) => {
  expect(broken({ ...REMINDER, ...change })).toEqual(expected);
});

const paused = (text: string) => skipped(text, 'paused');
const SPOKEN = ['handover-0', 'say-2', 'say-3', 'question-5'];
const TAKEOVER: Evidence = {
  ...SOUND,
  updates: (['handover', 'message', 'say', 'say', 'resume', 'question'] as const).map((kind, id) => ({
    id,
    chat: 1,
    kind,
    paused: id === 1,
  })),
  runs: [...runsOf(...SPOKEN), paused('message-1')],
  posts: postsOf(...SPOKEN),
  prompts: [[0], [0], [1, 2, 3, HANDED_BACK, 5]],
  toolEvents: wholeCall('handover-0'),
};

it.each<[string, Partial<Evidence>, string[]]>([
  ['a sound one', {}, []],
  ['an answer in the pause', { posts: [...TAKEOVER.posts, ...postsOf('message-1')] }, ['answered in a pause']],
  ['a message that is not stored', { runs: runsOf(...SPOKEN) }, ['lost']],
  ['a message that is not marked', { runs: runsOf(...SPOKEN, 'message-1') }, ['unanswered']],
  ['a message that is forgotten', { prompts: [[2, 3, HANDED_BACK, 5]] }, ['wrongly remembered']],
  ['a model that is asked in the pause', { prompts: [[0, 1]] }, ['wrongly remembered']],
  ["staff's words forgotten", { prompts: [[1, 3, HANDED_BACK, 5]] }, ['wrongly remembered']],
  ["no word of the pause's end", { prompts: [[1, 2, 3, 5]] }, ['wrongly remembered']],
  ["staff's words missing", { posts: postsOf('handover-0', 'say-3', 'question-5') }, ['unanswered']],
  ["staff's words stored twice", { runs: [...TAKEOVER.runs, ...runsOf('say-2')] }, ['run twice']],
  ["staff's words sent twice", { posts: postsOf(...SPOKEN.toSpliced(1, 0, 'say-2')) }, ['repeated without cause']],
  ["staff's words swapped", { posts: postsOf('handover-0', 'say-3', 'say-2', 'question-5') }, ['reordered']],
  [
    'a pause that stays',
    { runs: [...runsOf(...SPOKEN.slice(0, 3)), paused('message-1'), paused('question-5')] },
    ['unanswered'],
  ],
])('judges a takeover: %s', (_, change, expected) => {
  expect(broken({ ...TAKEOVER, ...change })).toEqual(expected);
});
