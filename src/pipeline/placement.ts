import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { IntakeContext } from './intake-context.js';

/** Throws if the step of that name stands where it sees strangers. A unit test's channel has no stack to look at. */
export function checkBehindAllowMessage(ctx: IntakeContext, name: string, remedy: string): void {
  const names = ctx.channel.intake?.names.join('+').split('+') ?? [];
  if (names.includes(name) && names.indexOf(name) < names.indexOf('allowMessage')) {
    throw new InvalidAgentDefinitionError(
      `Step "${name}" stands before "allowMessage", where it would serve strangers. Add it with ${remedy}.`,
    );
  }
}
