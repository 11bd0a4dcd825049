/**
 * Where in a run's code something happens. A position is the same on every replay, so it serves as the key of a
 * message, and of the journal's entries about it. A scope is the position of some code, whose sends are counted.
 * Positions are stored, so no recipe may change.
 */
export const positions = {
  agent: (runId: string) => runId,
  step: (runId: string, name: string) => `${runId}:step:${JSON.stringify(name)}`,
  /** A step's sends while it skips a paused message. If that is answered later, the step may send others. */
  inPause: (step: string) => `${step}:paused`,
  instructions: (runId: string) => `${runId}:instructions`,
  modelText: (runId: string, number: number) => `${runId}:text-${number}`,
  tool: (runId: string, number: number, name: string) => `${runId}:tool-${number}-${name}`,
  /** The code of an agent with `stream`, once so many of its tool calls have ended. */
  afterResults: (runId: string, count: number) => `${runId}:results-${count}`,
  once: (scope: string, name: string) => `${scope}:once:${JSON.stringify(name)}`,
  isOnce: (position: string) => position.includes(':once:"'),
  send: (scope: string, number: number) => `${scope}:${number}`,
  revision: (send: string, revision: number) => (revision > 0 ? `${send}~${revision}` : send),
  streamUpdate: (send: string, attempt: number, number: number) => `${send}~${attempt}.${number}`,
  temporary: (runId: string, id: string) => `${runId}:temporary-${id}`,
  /** The approval that a guarded action needs. */
  guard: (action: string) => `${action}:leave`,
  askedAgain: (question: string) => `${question}:again`,
  verdict: (question: string) => `${question}:verdict`,
  /** The word to the sender that a question has gone to another chat. */
  awaiting: (question: string) => `${question}:awaiting`,
};
