const ID_MAX_CHARS = 1024;
const CONTROL_CHARACTER = /\p{Cc}/u;

export const ID_RULE = `a non-empty string of at most ${ID_MAX_CHARS} characters with no control character`;

export function isId(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && value.length <= ID_MAX_CHARS && !CONTROL_CHARACTER.test(value);
}
