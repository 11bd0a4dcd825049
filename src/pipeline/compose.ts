import koaCompose from 'koa-compose';
import { z } from 'zod';
import { checkOptions, functionSchema } from '../core/options.js';
import { type RunGroup, runGroup } from './chain.js';
import type { Middleware } from './stack.js';

/**
 * Makes several steps one, and keeps their stack's rules between them. It is named `first+second`.
 *
 * @example channel.outbound.use(compose([splitText(), redact]));
 */
export function compose<C extends object>(steps: readonly Middleware<C>[]): Middleware<C> {
  checkOptions('compose', z.array(functionSchema), steps);
  const slots = steps.map((step) => ({ step, name: step.name || 'anonymous' }));
  // For a context that no stack made, such as a unit test's.
  const plainly = koaCompose([...steps]);

  return named(
    slots.map(({ name }) => name).join('+'),
    (ctx: C & { [runGroup]?: RunGroup }, next) => ctx[runGroup]?.(slots, next) ?? plainly(ctx, () => next()),
  );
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
