import { z } from 'zod';
import { TIMER_MAX_MS } from './clock.js';
import { InvalidAgentDefinitionError } from './errors.js';
import { ID_RULE, isId } from './ids.js';

export const nameSchema = z.string().regex(/^[\w-]{1,64}$/, 'expected 1 to 64 letters, digits, "_" or "-"');
export const idSchema = z.custom<string>(isId, `expected ${ID_RULE}`);
export const functionSchema = z.custom((value) => typeof value === 'function', 'expected a function');
export const countSchema = z.int().min(1);
export const timeoutSchema = countSchema.max(TIMER_MAX_MS);

/** Checks an object by its methods. `instanceof` would fail if it came from another copy of its package. */
export function withMethods(expected: string, ...methods: string[]): z.ZodType {
  return z.custom(
    (value) => methods.every((name) => typeof Object(value)[name] === 'function'),
    `expected ${expected}`,
  );
}

/** A schema of any copy of zod. */
interface Schema {
  safeParse(value: unknown): { error?: { issues: readonly { path: PropertyKey[]; message: string }[] } };
}

/** Throws an error that names `owner` and each wrong option. It never quotes a value. */
export function checkOptions(
  owner: string,
  schema: Schema,
  options: unknown,
  Failure: new (message: string) => Error = InvalidAgentDefinitionError,
): void {
  const { error } = schema.safeParse(options);
  if (!error) return;
  const problems = error.issues.map(({ path, message }) => (path.length ? `"${path.join('.')}": ${message}` : message));
  throw new Failure(`${owner}: ${problems.join('; ')}.`);
}
