import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { Receipt } from '../core/outgoing.js';
import type { RunActions } from '../core/run.js';

/** One step: an ordinary Koa middleware. */
export type Middleware<C> = (ctx: C, next: () => Promise<void>) => void | Promise<void | Sent<C>>;

/** Lets an execution step end in `return ctx.reply(…)`. */
type Sent<C> = [C] extends [RunActions] ? Receipt : never;

export interface Slot<C> {
  readonly name: string;
  readonly step: Middleware<C>;
}

/** Any name is allowed, and the known ones autocomplete. */
type Anchor<Known extends string> = Known | (string & {});

/** An ordered list of named steps. It can be edited whenever its owner, a channel or an engine, is stopped. */
export class Stack<C, Known extends string = string> {
  readonly #label: string;
  /** What `use` added, and what was placed around that. */
  readonly #front: Slot<C>[] = [];
  readonly #defaults: Slot<C>[];
  #lockedBy: string | undefined;

  constructor(label = 'custom', defaults: readonly (readonly [name: Known, step: Middleware<C>])[] = []) {
    this.#label = label;
    this.#defaults = defaults.map(([name, step]) => this.#slot(step, name));
  }

  /** The steps in the order they run. One that was given no name goes by its function's. */
  get names(): readonly string[] {
    return [...this.#front, ...this.#defaults].map(({ name }) => name);
  }

  /** Adds a step in front of the default ones, behind those that `use` added earlier. */
  use(step: Middleware<C>, name?: string): this {
    return this.#splice(this.#front, this.#front.length, 0, this.#slot(step, name));
  }

  before(anchor: Anchor<Known>, step: Middleware<C>, name?: string): this {
    const [slots, index] = this.#find(anchor);
    return this.#splice(slots, index, 0, this.#slot(step, name));
  }

  after(anchor: Anchor<Known>, step: Middleware<C>, name?: string): this {
    const [slots, index] = this.#find(anchor);
    return this.#splice(slots, index + 1, 0, this.#slot(step, name));
  }

  /** Swaps a step. The slot keeps its name. */
  replace(anchor: Anchor<Known>, step: Middleware<C>): this {
    const [slots, index] = this.#find(anchor);
    return this.#splice(slots, index, 1, this.#slot(step, anchor));
  }

  remove(anchor: Anchor<Known>): this {
    const [slots, index] = this.#find(anchor);
    return this.#splice(slots, index, 1);
  }

  /** @internal Hands the steps to a starting owner, and refuses edits until `unlock`. */
  lock(owner: 'channel' | 'engine'): Slot<C>[] {
    this.#lockedBy = owner;
    return [...this.#front, ...this.#defaults];
  }

  /** @internal */
  unlock(): void {
    this.#lockedBy = undefined;
  }

  #slot(step: Middleware<C>, name?: string): Slot<C> {
    if (typeof step !== 'function' || (name !== undefined && typeof name !== 'string')) {
      throw new InvalidAgentDefinitionError(
        `Each ${this.#label} step is a function (ctx, next), followed by its name if you give one.`,
      );
    }
    return { step, name: name || step.name || 'anonymous' };
  }

  #find(anchor: string): [slots: Slot<C>[], index: number] {
    const { names } = this;
    const index = names.indexOf(anchor);
    if (index === -1 || index !== names.lastIndexOf(anchor)) {
      throw new InvalidAgentDefinitionError(
        `${index === -1 ? 'Unknown' : 'Ambiguous'} ${this.#label} step "${anchor}". The steps are: ${names.join(', ')}`,
      );
    }
    return index < this.#front.length ? [this.#front, index] : [this.#defaults, index - this.#front.length];
  }

  #splice(slots: Slot<C>[], index: number, removed: number, ...added: Slot<C>[]): this {
    if (this.#lockedBy) {
      throw new InvalidAgentDefinitionError(
        `The ${this.#label} stack cannot be edited while its ${this.#lockedBy} is started. Edit it before start().`,
      );
    }
    slots.splice(index, removed, ...added);
    return this;
  }
}
