import koaCompose from 'koa-compose';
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
  /** Set once `next()` has resolved, if the tool threw. */
  failed?: true;
}

export type ToolMiddleware = Middleware<ToolCall>;

/** Passes a call through middleware, and resolves to whether it reached `make`. No middleware can hide what that throws. */
export async function passCall(around: ToolMiddleware[], call: ToolCall, make: () => Promise<void>): Promise<boolean> {
  let making: Promise<void> | undefined;
  let isOver = false;
  try {
    await koaCompose(around)(call, async () => (isOver ? undefined : (making = make())));
  } finally {
    isOver = true;
    await making;
  }
  return making !== undefined;
}
