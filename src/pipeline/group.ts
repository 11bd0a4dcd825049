import type { Slot } from './stack.js';

/** Where a stack gives each step a view of the context, the view runs a group of steps under that stack's rules. */
export const runGroup = Symbol('runGroup');

export interface View<C> {
  [runGroup]?(slots: Slot<C>[], next: () => Promise<void>): Promise<void>;
}
