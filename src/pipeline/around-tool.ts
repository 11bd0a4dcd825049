import { InvalidAgentDefinitionError } from '../core/errors.js';
import { chain, type Rules } from './chain.js';
import type { Middleware } from './stack.js';

/** A tool call that is about to be made. */
export interface ToolCall {
  readonly name: string;
  /** The tool's name for people, if it has one. */
  readonly title?: string;
  readonly input: unknown;
  /** Whether the owner has approved this call. One that needs an approval passes first without, and then with it. */
  readonly approved: boolean;
  /** Set if the tool has begun before, and runs again after waiting in `approve` or `ask`. */
  readonly resumed?: true;
  /** Set once `next()` has resolved, unless later middleware has held the call back. It has `failed` if it threw or was not approved. */
  outcome?: 'done' | 'failed';
}

export type ToolMiddleware = Middleware<ToolCall>;

const RULES: Rules<ToolCall> = {
  run: (one) => one.run(one.ctx, () => one.unawaited.watch(one.next())),
  async misuse({ returned }) {
    // Nothing would catch an error that late, and the model has been told that the call was not made.
    if (!returned) throw new InvalidAgentDefinitionError('aroundTool: next() was called twice. A call is made once.');
  },
};

/** Passes a call through middleware, and resolves to whether it reached `make`. No middleware can hide what that throws. */
export async function passCall(around: ToolMiddleware[], call: ToolCall, make: () => Promise<void>): Promise<boolean> {
  const slots = around.map((step) => ({ name: step.name, step }));
  let making: Promise<void> | undefined;
  try {
    await chain(slots, RULES, () => (making = make()))(call);
  } finally {
    await making;
  }
  return making !== undefined;
}
