import { ChatError, InvalidAgentDefinitionError, ValidationError } from './errors.js';

export type ErrorHandler = (error: Error) => unknown;

/** Passes errors to `onError`, or logs them. It never throws, whatever the handler does. */
export function createReporter(onError: ErrorHandler | undefined): (error: Error) => void {
  if (!onError) return (error) => log(error, 'Pass onError to get the whole error.');
  return (error) => {
    new Promise((resolve) => resolve(onError(error))).catch((failure: unknown) => {
      log(error, `onError threw on it: ${describe(failure)}`);
    });
  };
}

function log(error: Error, advice: string): void {
  const cause = error.cause === undefined ? '' : `\n  Cause: ${describe(error.cause)}`;
  console.error(`chatlane: ${error.message}${cause}\n  ${advice}`);
}

/** An error from other code can quote a message or a token, so only its class and where it was thrown are logged. */
function describe(cause: unknown): string {
  if (!(cause instanceof Error)) return `a thrown ${typeof cause}`;
  if ([ChatError, ValidationError, InvalidAgentDefinitionError].some((own) => cause instanceof own)) {
    return cause.message;
  }
  const code = 'code' in cause && typeof cause.code === 'string' ? ` (${cause.code})` : '';
  const origin =
    cause.stack
      ?.replace(cause.message, '')
      .match(/^ +at .*/m)?.[0]
      .trim() ?? '';
  return `${cause.name}${code} ${origin}`;
}
