import { CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError, requestError } from '../../core/errors.js';
import { neverConnected, readFailure } from '../../core/failure.js';
import type { OutboundContext } from '../../pipeline/outbound-context.js';

type Kind = { what: string; advice: string; retryable: boolean; mayBeDelivered: boolean };

const retryable = (what: string, advice: string): Kind => ({ what, advice, retryable: true, mayBeDelivered: false });
const final = (what: string, advice: string): Kind => ({ what, advice, retryable: false, mayBeDelivered: false });

const UNREACHABLE = retryable('the platform could not be reached', 'Check the network, and send it again');
const BUSY = retryable('the platform cannot take it for now', 'Send it again later');
const REJECTED = final('the platform rejected it', 'Check its text and its chat; the cause has the details');
const UNCLEAR: Kind = {
  ...retryable('the platform failed or gave no answer', 'It may have been delivered, so a retry could show it twice'),
  mayBeDelivered: true,
};
const BY_STATUS = new Map([
  [401, final("the bot's credentials are missing or not accepted", "Check the adapter's token")],
  [403, final('the bot may not post in that chat', 'Check that it is a member, has the right to, and is not blocked')],
  [404, final('the chat was not found', 'Check the address, and that the bot can see the chat')],
  [408, UNCLEAR],
  [429, retryable("the platform's rate limit was reached", 'Send it again later')],
]);

type Sender = Pick<OutboundContext, 'channel' | 'target' | 'clock' | 'readError'>;

/** Says what happened to a post and what to do. It quotes nothing from `cause`, which may hold a token. */
export function sendFailure({ channel, target, clock, readError }: Sender, cause: unknown): ChatError {
  if (cause instanceof ChatError && cause.code === CHAT_REQUEST_ERROR_CODE) return cause;
  const told = readError?.(Object(cause)) ?? {};
  const { status = readFailure(cause).status, temporary = false, code = '', headers } = told;
  const { what, advice, ...failure } = neverConnected(cause) ? UNREACHABLE : kindOf(status, temporary);

  const { kind, retryAfterMs } = readFailure(
    { retryable: failure.retryable, outage: temporary, status, retryAfterMs: told.retryAfterMs, headers, cause },
    clock.now(),
  );
  const named = code && /^([a-z_]{1,60}|\d{1,9})$/.test(String(code)) ? ` (${code})` : '';
  const wait = retryAfterMs === undefined ? undefined : `Send it again in ${retryAfterMs} ms`;
  const next = told.advice ?? (failure.mayBeDelivered ? undefined : wait) ?? advice;
  const closedThreadId = told.closed ? target.threadId : undefined;
  return requestError(
    `Channel "${channel.name}", adapter "${target.adapter}": a send failed, since ${what}${named}. ${next}.`,
    { cause, closedThreadId, ...failure, outage: kind === 'outage', ...(wait && { retryAfterMs }) },
  );
}

function kindOf(status = 500, temporary: boolean): Kind {
  if (status < 400 || status >= 500) return UNCLEAR;
  return temporary && status !== 429 ? BUSY : (BY_STATUS.get(status) ?? REJECTED);
}
