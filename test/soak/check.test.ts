import { expect, it } from 'vitest';
import { check, type Evidence } from './check.js';

const run = (id: number, status = 'done') => ({ text: `question-${id}`, status });
const post = (id: number, other = {}) => ({
  chat: 1,
  text: `question-${id} has this answer`,
  life: 2,
  at: 20,
  answerLost: false,
  ...other,
});
const SOUND: Evidence = {
  updates: [0, 1].map((id) => ({ id, chat: 1, kind: 'question' })),
  runs: [run(0), run(1)],
  posts: [post(0), post(1)],
  prompts: [[0], [0, 1]],
  sendLog: [],
  killedAt: new Map([[1, 10]]),
};
const repeatOf = (first: object) => ({ posts: [post(0, { at: 5, ...first }), post(0), post(1)] });

it.each<[string, Partial<Evidence>, string[]]>([
  ['a sound run', {}, []],
  ['a repeat after a lost answer', repeatOf({ answerLost: true }), []],
  ['a repeat after a kill inside the post', repeatOf({ life: 1 }), []],
  ['a repeat after a later kill', { ...repeatOf({ life: 1 }), sendLog: ['1 question-0'] }, ['repeated without cause']],
  ['a repeat beside a live worker', repeatOf({ life: 3 }), ['repeated without cause']],
  ['a missing run', { runs: [run(0)] }, ['lost']],
  ['a second run', { runs: [run(0), run(1), run(1)] }, ['run twice']],
  ['a failed run', { runs: [run(0), run(1, 'failed')] }, ['unanswered']],
  ['half an answer', { posts: [post(0), post(1, { text: 'question-1' })] }, ['unanswered']],
  ['swapped answers', { posts: [post(1), post(0)] }, ['reordered']],
  ['a forgotten turn', { prompts: [[0], [1]] }, ['wrongly remembered']],
  ['an answer in another chat', { posts: [post(0), post(1), post(1, { chat: 2 })] }, ['stray posts']],
])('judges %s', (_, change, expected) => {
  const { violations } = check({ ...SOUND, ...change });
  expect(Object.keys(violations).filter((name) => violations[name].length > 0)).toEqual(expected);
});
