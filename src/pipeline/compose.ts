import koaCompose from 'koa-compose';
import { z } from 'zod';
import { checkOptions, functionSchema } from '../core/options.js';
import { composeIntake } from './compose-intake.js';
import { runGroup, type View } from './group.js';
import type { IntakeContext } from './intake-context.js';
import type { Middleware, Slot } from './stack.js';

/**
 * Makes several steps one, and keeps their stack's rules between them. It is named `first+second`.
 *
 * @example channel.outbound.use(compose([splitText(), redact]));
 */
export function compose<C extends object>(steps: readonly Middleware<C>[]): Middleware<C> {
  checkOptions('compose', z.array(functionSchema), steps);
  const slots = steps.map((step) => ({ step, name: step.name || 'anonymous' }));
  // Intake steps share one context, which spares each message the views.
  const asIntake = composeIntake(slots as Slot<object>[]);
  const plainly = koaCompose([...steps]);

  return named(slots.map(({ name }) => name).join('+'), (ctx, next) => {
    if ('incoming' in ctx) return asIntake(ctx as object as IntakeContext, next);
    return (ctx as View<C>)[runGroup]?.(slots, next) ?? plainly(ctx, () => next());
  });
}

/**
 * Runs a step if the predicate holds, and otherwise passes it by. It takes the step's name.
 *
 * @example channel.intake.use(when((ctx) => ctx.incoming.adapter === 'slack', officeHours));
 */
export function when<C>(predicate: (ctx: C) => boolean | Promise<boolean>, step: Middleware<C>): Middleware<C> {
  checkOptions('when', z.object({ predicate: functionSchema, step: functionSchema }), { predicate, step });
  return named(step.name, async (ctx, next) => ((await predicate(ctx)) ? step(ctx, next) : next()));
}

function named<C>(name: string, step: Middleware<C>): Middleware<C> {
  return Object.defineProperty(step, 'name', { value: name });
}
