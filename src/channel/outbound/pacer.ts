import type { SignalLike } from '../../core/abort.js';
import { type Clock, systemClock } from '../../core/clock.js';
import type { AdapterProfile } from '../../platforms/profile.js';
import type { Link } from '../link.js';
import { Budget, type EndRequest } from './budget.js';

/** A platform counts in real time, whatever a test does to its clock or an owner to the machine's. */
const REAL_TIME: Clock = { ...systemClock, now: () => performance.now() };
/** For this long after a stream's first words had no room, what room there is goes to such words. */
const FIRST_WORDS_AHEAD_MS = 1000;

type Rates = Exclude<AdapterProfile['rate'], false | undefined>;

/** What the platform counts together: the requests of an adapter, or of one of its tenants. */
interface Account {
  overall: Budget;
  edits?: Budget;
  /** Spreads the updates' half of `edits` evenly. Otherwise a few streams would spend it at once, and then stand still. */
  spacing?: Budget;
  firstWordsAheadUntil: number;
}

/** Spends one adapter's `rate`. A final text waits its turn, and a stream's update goes at once or not at all. */
export class Pacer {
  readonly #link: Link;
  readonly #rate: Rates;
  /** Nothing waits for a chat's budget or for `spacing`, so they can go by the clock that paces the streams. */
  readonly #clock: Clock;
  readonly #accounts = new Map<string, Account>();
  readonly #chats = new Map<string, Budget>();

  constructor(link: Link, rate: Rates, clock: Clock) {
    this.#link = link;
    this.#rate = rate;
    this.#clock = clock;
  }

  /** Whether a final text has to wait. */
  isBusy(threadId: string, isEdit: boolean): boolean {
    return this.#budgets(threadId, isEdit).some((budget) => budget.isBusy);
  }

  /** Counts a request, whether there is room for it or not. */
  spend(threadId: string, isEdit: boolean): EndRequest {
    this.#chat(threadId)?.spend();
    return endingAll(this.#budgets(threadId, isEdit).map((budget) => budget.spend()));
  }

  /**
   * Counts a stream's update, unless it would leave less than half of a budget for final texts.
   * First words count as an edit too, since they turn the final text from a post into one.
   */
  spendOnUpdate(threadId: string, isFirst: boolean): EndRequest | undefined {
    const account = this.#account(threadId);
    if (this.#chat(threadId)?.hasSpare === false) return undefined;
    if (!isFirst && (REAL_TIME.now() < account.firstWordsAheadUntil || account.spacing?.isBusy)) return undefined;
    if (this.#budgets(threadId, true).every((budget) => budget.hasSpare)) {
      if (!isFirst) account.spacing?.spend();
      return this.spend(threadId, true);
    }
    if (isFirst) account.firstWordsAheadUntil = REAL_TIME.now() + FIRST_WORDS_AHEAD_MS;
    return undefined;
  }

  /** Counts a request once the earlier ones have gone and there is room. Rejects if `signal` aborts before that. */
  async spendInTurn(threadId: string, isEdit: boolean, signal: SignalLike, goesFirst = false): Promise<EndRequest> {
    const ends: EndRequest[] = [];
    for (const budget of this.#budgets(threadId, isEdit)) ends.push(await budget.spendInTurn(signal, goesFirst));
    this.#chat(threadId)?.spend();
    return endingAll(ends);
  }

  /** An edit waits for the edits' budget first, so that it holds up no post meanwhile. */
  #budgets(threadId: string, isEdit: boolean): Budget[] {
    const { overall, edits } = this.#account(threadId);
    return isEdit && edits ? [edits, overall] : [overall];
  }

  #account(threadId: string): Account {
    const { adapter, tenants } = this.#link;
    const { edits } = this.#rate;
    // Until its tenant is known, a chat counts by itself.
    const id = tenants ? (tenants.lastUsed(threadId) ?? adapter.channelIdFromThreadId(threadId)) : '';
    const isIdle = (account: Account) => account.overall.isIdle && account.edits?.isIdle !== false;
    return keep(this.#accounts, id, isIdle, () => ({
      overall: new Budget(this.#rate, REAL_TIME),
      edits: edits && new Budget(edits, REAL_TIME),
      spacing: edits && new Budget({ posts: 1, perMs: edits.perMs / (edits.posts / 2) }, this.#clock),
      firstWordsAheadUntil: 0,
    }));
  }

  #chat(threadId: string): Budget | undefined {
    const { adapter, profile } = this.#link;
    const rate = profile.edits && this.#rate.chat;
    if (!rate) return undefined;
    const create = () => new Budget(typeof rate === 'function' ? rate(threadId) : rate, this.#clock);
    return keep(this.#chats, adapter.channelIdFromThreadId(threadId), ({ isIdle }) => isIdle, create);
  }
}

/** Finds or adds an entry. The map has the least recently used first, and loses those that have gone idle. */
function keep<T>(map: Map<string, T>, id: string, isIdle: (entry: T) => boolean, create: () => T): T {
  const entry = map.get(id) ?? create();
  map.delete(id);
  for (const [other, old] of map) {
    if (!isIdle(old)) break;
    map.delete(other);
  }
  map.set(id, entry);
  return entry;
}

function endingAll(ends: EndRequest[]): EndRequest {
  return () => {
    for (const end of ends) end();
  };
}
