/** On a step's view of an outbound context: checks the `next` of a step that is about to call `ctx.send`. */
export const checkNext = Symbol('checkNext');

/**
 * `ctx.send` goes on behind the stack's slot. A step whose `next` is not that slot's was grouped by
 * a foreign compose, whose later steps its sends pass by. The stack reports that.
 */
export function reportForeignGroup(ctx: object, next: unknown): void {
  (ctx as { [checkNext]?: (next: unknown) => void })[checkNext]?.(next);
}
