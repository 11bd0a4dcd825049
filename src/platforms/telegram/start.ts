import { requestError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import { wrap } from '../wrap.js';
import type { Inside } from './inside.js';

export const WRONG_TOKEN =
  'Telegram does not accept the bot token. Get it from @BotFather, and set TELEGRAM_BOT_TOKEN or the option botToken';
const NO_ANSWER =
  "Telegram's API could not be reached, or answered with an error. Check the network and any apiUrl, and start again";

/** Says why a start has failed, since the adapter's own errors do not. */
export function explainStart(adapter: Inside): void {
  /** Set during a start. `failure` is that of its latest call. */
  let start: { failure?: unknown } | undefined;

  wrap(adapter, 'telegramFetch', (call) => (...args) => {
    const answer = call(...args);
    const current = start;
    if (current) {
      answer.then(
        () => (current.failure = undefined),
        (error: unknown) => (current.failure = error),
      );
    }
    return answer;
  });

  // Its own takes a failure for a webhook, so with a `secretToken` it would start and never poll.
  adapter.fetchWebhookInfo = () => adapter.telegramFetch('getWebhookInfo');

  wrap(adapter, 'initialize', (initialize) => async (chat) => {
    const current: typeof start = (start = {});
    try {
      await initialize(chat);
    } catch (error) {
      if (!current.failure) throw error;
      // An error that is not the adapter's comes from the user's function for the token.
      if (!('adapter' in Object(current.failure))) throw current.failure;
      const problem = isWrongToken(current.failure) ? WRONG_TOKEN : NO_ANSWER;
      // No cause: a failed request's error can quote its URL, which holds the token.
      throw requestError(`Adapter "${adapter.name}" cannot start. ${problem}.`);
    } finally {
      start = undefined;
    }
    // It is not thrown, so that the bot's other adapters run, and a token from a function can still come right.
    if (isWrongToken(current.failure)) adapter.logger.error(`${WRONG_TOKEN}.`);
  });
}

/** A token of the wrong shape gets a 404. */
export function isWrongToken(failure: unknown): boolean {
  return [401, 404].includes(readFailure(failure).status ?? 0);
}
