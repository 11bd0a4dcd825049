import { defuse, defuseEmoji, defuseHtml, defuseMentions } from '../../text/escapes.js';
import { toMs } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';

/** Only what GitHub is sure to make a link of. Anywhere else, as in `example.com/@name`, it may find a mention. */
const LINK = /(?:(?<![a-z])https?:\/\/|(?<=^|[\s(])www\.)[a-z\d][a-z\d.-]*(?::\d+)?[/?#][^\s<>`()[\]|]*/gi;
/** `&#64;name` is a mention too. */
const ENCODED_AT = /&(?=#0*64;|#x0*40;|commat;)/gi;
const LIMITED = /rate limit|abuse detection|submitted too quickly/i;

export const outbound: Outbound = {
  escape: (text) => defuseEmoji(defuseHtml(defuse(defuseMentions(text, LINK), ENCODED_AT))),

  readError(error: { status?: number; message?: string; response?: { headers?: Record<string, string | undefined> } }) {
    const { status, message = '' } = error;
    const headers = error.response?.headers;
    // A rate limit can come as a 403, and the one on new comments as a 422.
    if (!headers || (status !== 403 && status !== 422 && status !== 429)) return {};
    if (headers['retry-after'] || headers['retry-after-ms']) return { status: 429 };
    if (status !== 422 && headers['x-ratelimit-remaining'] === '0') {
      const seconds = Number(headers['x-ratelimit-reset']) - Date.parse(headers.date ?? '') / 1000;
      return { status: 429, retryAfterMs: toMs(seconds) };
    }
    // With no header, GitHub asks for a minute.
    return status === 429 || LIMITED.test(message) ? { status: 429, retryAfterMs: 60_000 } : {};
  },
};
