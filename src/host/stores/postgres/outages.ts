import type { Query } from '../driver.js';

const PING_MS = 1000;
/** A lease cannot end in a shorter outage. */
const AWAY_AFTER_PINGS = 5;
/** Time for each process to write what its runs did in an outage, before another takes them over. */
const CATCH_UP_PINGS = 3;
/** By then every lease that an outage broke has ended, and its holder has given the run back. */
const AFTERMATH_PINGS = 20;

/**
 * The system's codes for a server that is not there, whose socket or container's name may be gone with it.
 * Then Postgres's own: it is stopping, has crashed, is starting, or has no connection free.
 */
const OUTAGE_CODES = new Set(
  `ECONNREFUSED ECONNRESET EPIPE ETIMEDOUT EHOSTUNREACH ENETUNREACH ENOTFOUND EAI_AGAIN
   57P01 57P02 57P03 53300`.split(/\s+/),
);
/** The driver gives these no code. */
const OUTAGE_MESSAGE = /^(Connection terminated|timeout expired|timeout exceeded when trying to connect)/;

/** Whether the server is away, and has not refused what was asked of it. */
export function isOutage(error: unknown): boolean {
  const { code = '', syscall, message } = Object(error) as NodeJS.ErrnoException;
  return OUTAGE_CODES.has(code) || (code === 'ENOENT' && syscall === 'connect') || OUTAGE_MESSAGE.test(message);
}

/**
 * Knows whether the server has lately been away, and so whether a lease that ended says anything of its holder.
 * It counts pings, not time: a process that blocked its own event loop has seen no outage.
 */
export class OutageDetector {
  #unanswered = 0;
  #sinceOutage = Infinity;
  readonly #timer: NodeJS.Timeout;

  constructor(query: Query, onAnswer: () => void) {
    let pinging: Promise<void> | undefined;
    const answered = () => {
      this.#unanswered = 0;
      onAnswer();
    };
    this.#timer = setInterval(() => {
      this.#sinceOutage = ++this.#unanswered >= AWAY_AFTER_PINGS ? 0 : this.#sinceOutage + 1;
      pinging ??= query('SELECT 1')
        .then(answered, () => {})
        .finally(() => (pinging = undefined));
    }, PING_MS);
  }

  get catchingUp(): boolean {
    return this.#sinceOutage < CATCH_UP_PINGS;
  }

  get wasAway(): boolean {
    return this.#sinceOutage < AFTERMATH_PINGS;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
