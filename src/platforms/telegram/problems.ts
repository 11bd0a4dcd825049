import { wrap } from '../wrap.js';
import type { Inside } from './inside.js';
import { isWrongToken, WRONG_TOKEN } from './start.js';
import { chatOf } from './updates.js';

const PROBLEMS = {
  token: `polling fails. ${WRONG_TOKEN}`,
  conflict: 'polling fails, since another process polls with this token, or it has a webhook. Stop or delete that',
  away: "polling fails, since Telegram's API cannot be reached, or answers with an error. It keeps trying",
  paused: 'polling has paused, and will try again. Telegram keeps new updates for 24 hours',
  unreadable: 'a polled update was dropped, since the adapter cannot parse it. A newer adapter may',
  failed: 'a polled update failed before intake, and will be tried again',
  givenUp: 'a polled update was dropped, since it has failed for a day',
};
/** Success ends no spell: of two processes that poll, each gets some answers. */
const SPELL_ENDS_AFTER_MS = 5 * 60_000;
/** A long poll is cut off now and then. */
const FAILURES_UNTOLD = 4;

/** Tells `onError` of a problem, once for each spell of it. */
export type Tell = (problem: keyof typeof PROBLEMS, cause?: unknown) => void;

/** The adapter only logs what goes wrong in polling. This works with its loop and with ours. */
export function tellPollingProblems(adapter: Inside): Tell {
  const lastSeen = new Map<string, number>();
  const tell: Tell = (problem, cause) => {
    const isNew = Date.now() - (lastSeen.get(problem) ?? 0) > SPELL_ENDS_AFTER_MS;
    lastSeen.set(problem, Date.now());
    if (isNew) adapter.chat.report(PROBLEMS[problem], cause);
  };

  let failures = 0;
  wrap(adapter, 'telegramFetch', (call) => (method, ...rest) => {
    const answer = call(method, ...rest);
    if (method === 'getUpdates' || method === 'getMe') answer.then(() => (failures = 0), onFailure);
    return answer;
  });
  // No cause: a failed request's error can quote its URL, which holds the token.
  function onFailure(error: unknown): void {
    if (!adapter.pollingActive || (error as Error).name === 'AbortError') return;
    if (isWrongToken(error)) tell('token');
    else if (String(error).includes('Conflict')) tell('conflict');
    else if (++failures > FAILURES_UNTOLD) tell('away');
  }

  // It throws at once only while it parses, so another try would end the same.
  wrap(adapter, 'collectUpdateTasks', (collect) => (update, options) => {
    try {
      return collect(update, options);
    } catch (error) {
      if (adapter.runtimeMode !== 'polling') throw error;
      tell('unreadable', error);
      return [];
    }
  });
  // It would throw on an album's part that has no chat, and so fail every poll.
  wrap(adapter, 'pollingGroup', (groupOf) => (update) => (chatOf(update) ? groupOf(update) : undefined));
  return tell;
}
