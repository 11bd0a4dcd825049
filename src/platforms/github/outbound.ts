import { defuse, defuseEmoji, defuseHtml, defuseMentions } from '../../text/escapes.js';
import { type AdapterError, readAdapterError, toMs } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';

/** Only what GitHub is sure to make a link of. Anywhere else, as in `example.com/@name`, it may find a mention. */
const LINK = /(?:(?<![a-z])https?:\/\/|(?<=^|[\s(])www\.)[a-z\d][a-z\d.-]*(?::\d+)?[/?#][^\s<>`()[\]|]*/gi;
/** `&#64;name` is a mention too. */
const ENCODED_AT = /&(?=#0*64;|#x0*40;|commat;)/gi;

export const outbound: Outbound = {
  escape: (text) => defuseEmoji(defuseHtml(defuse(defuseMentions(text, LINK), ENCODED_AT))),

  readError(error: AdapterError & { response?: { headers: Record<string, string | undefined> } }) {
    const { status, message = '', response } = error;
    if (!response || (status !== 403 && status !== 429)) return readAdapterError(error);
    // A rate limit can come as a 403. With no header, GitHub asks for a minute.
    const { date = '', 'retry-after': seconds, 'x-ratelimit-reset': reset } = response.headers;
    if (seconds) return { status: 429, retryAfterMs: toMs(seconds) };
    if (response.headers['x-ratelimit-remaining'] === '0') {
      return { status: 429, retryAfterMs: toMs(Number(reset) - Date.parse(date) / 1000) };
    }
    return status === 429 || /rate limit/i.test(message) ? { status: 429, retryAfterMs: 60_000 } : { status };
  },
};
