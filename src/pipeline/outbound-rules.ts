import type { LazyAbort } from '../core/abort.js';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { ChannelMessage, Extras } from '../core/outgoing.js';
import type { ChatPlatformPost } from '../core/platform.js';
import { chain, type Next, type Rules, type Run, runGroup, type StepCall } from './chain.js';
import type { OutboundContext } from './outbound-context.js';
import type { Slot } from './stack.js';
import { StepView } from './step-view.js';

type Unchanged = Omit<OutboundContext, 'send' | 'fits' | 'adapterPost' | 'signal'>;

/** The part of an outbound context that its steps share. Each gets a `send` of its own. */
export interface SharedOutboundContext extends Unchanged {
  readonly lazySignal: LazyAbort;
  fits(text: string, like: Extras): boolean;
  adapterPost(text: string, message: ChannelMessage): ChatPlatformPost;
  /** Hears of the fresh context of each `send`. */
  onPass?(ctx: SharedOutboundContext): void;
}

/** The result waits for all that the steps started, and fails if any of it does. */
export function composeOutbound(slots: readonly Slot<OutboundContext>[]): Run<SharedOutboundContext> {
  return chain(slots, rules);
}

const rules: Rules<SharedOutboundContext> = {
  run(call, rest) {
    const next = () => call.unawaited.watch(call.next());
    return call.run(new OutboundView(call, rest, next), next);
  },

  async misuse({ ctx, returned }, problem) {
    // A second next() is meant as a retry, so ignoring it would make a failed send look successful.
    if (!returned) throw new Error(`Outbound ${problem}. To send again, call ctx.send(ctx.message).`);
    ctx.report(new InvalidAgentDefinitionError(`Outbound ${problem}, which does nothing. Await it.`));
  },
};

/** Its methods are fields, so that steps can destructure them. */
class OutboundView extends StepView<SharedOutboundContext> {
  static {
    this.share<Unchanged>({
      stack: true,
      message: true,
      target: true,
      text: true,
      post: true,
      checkExtras: true,
      partial: true,
      state: true,
      channel: true,
      address: true,
      runId: true,
      meta: true,
      maxChars: true,
      readError: true,
      onSplit: true,
      sent: true,
      clock: true,
      lazySignal: true,
      stopping: true,
      report: true,
    });
  }

  readonly #call: StepCall<SharedOutboundContext>;
  readonly #rest: Run<SharedOutboundContext>;
  readonly #next: Next;
  #reported = false;

  constructor(call: StepCall<SharedOutboundContext>, rest: Run<SharedOutboundContext>, next: Next) {
    super(call.ctx);
    this.#call = call;
    this.#rest = rest;
    this.#next = next;
  }

  get signal(): AbortSignal {
    return this.shared.lazySignal.signal;
  }

  readonly fits = (text: string, like: Extras = this.shared.message) => this.shared.fits(text, like);
  readonly adapterPost = (text: string) => this.shared.adapterPost(text, this.shared.message);

  readonly send = (message: ChannelMessage, next?: Next): Promise<void> => {
    this.#checkNext(next);
    if (this.#call.returned) return this.#call.tooLate('send()');
    const fresh = { ...this.shared, message, text: undefined, post: undefined, state: { ...this.shared.state } };
    fresh.onPass?.(fresh);
    return this.#call.unawaited.watch(this.#rest(fresh));
  };

  [runGroup](slots: readonly Slot<never>[], next: Next): Promise<void> {
    return chain(slots, rules, (leaving) => {
      if (leaving === this.shared) return next();
      // A step in the group has called send(), and `next` cannot take the fresh context.
      this.#checkNext(next);
      return this.#rest(leaving);
    })(this.shared);
  }

  /** A step that has another next() than its slot's is inside a foreign group, which `rest` would skip. */
  #checkNext(given: unknown): void {
    if (typeof given !== 'function' || given === this.#next || this.#reported) return;
    this.#reported = true;
    const problem = `Outbound step "${this.#call.name}" groups steps in a way of its own, so what one of them sends passes the rest of that group by.`;
    this.shared.report(new InvalidAgentDefinitionError(`${problem} Group them with chatlane's compose().`));
  }
}
