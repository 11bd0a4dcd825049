/**
 * One step's view of a context. Steps can run at the same time, so a member that depends on the step, such as `send`,
 * cannot be assigned to the context that they share.
 */
export class StepView<Shared> {
  readonly shared: Shared;

  constructor(shared: Shared) {
    this.shared = shared;
  }

  /** Gives this class members that read and write those of the shared context. A `Record`, so that none is left out. */
  protected static share<Members>(members: Record<keyof Members, true>): void {
    for (const key of Object.keys(members) as (keyof Members)[]) {
      Object.defineProperty(this.prototype, key, {
        get(this: StepView<Members>) {
          return this.shared[key];
        },
        set(this: StepView<Members>, value: Members[keyof Members]) {
          this.shared[key] = value;
        },
      });
    }
  }
}
