/**
 * Has senders take turns. A run gets a rank when it may start, and the lowest ranks are claimed first.
 * That rank is above the one being served and above its sender's last, so a flood queues up behind itself.
 * Ranks only choose among the runs that their lanes let start, so they never change a lane's order.
 */
export class Ranks {
  readonly #agents = new Map<string, { serving: number; lastOf: Map<number | null, number> }>();
  /** The agents whose ranks have been compared with the queue since another process last may have changed it. */
  readonly aligned = new Set<string>();

  /** The rank that this sender's next run would get. */
  next({ agent, sender }: Ranked): number {
    const { serving, lastOf } = this.#of(agent);
    return 1 + Math.max(serving, lastOf.get(sender) ?? 0);
  }

  take(run: Ranked, rank = this.next(run)): number {
    this.#of(run.agent).lastOf.set(run.sender, rank);
    return rank;
  }

  /** Follows the claims, which may be of runs that another process has ranked. */
  serve(agent: string, rank: number): void {
    const ranks = this.#of(agent);
    if (rank <= COMING_BACK || rank === ranks.serving) return;
    ranks.serving = rank;
    for (const [sender, last] of ranks.lastOf) if (last <= rank) ranks.lastOf.delete(sender);
  }

  /** Catches up with other processes, given the lowest rank that is ready. That one or the one before is being served. */
  align(agent: string, lowest: number | undefined): void {
    this.aligned.add(agent);
    if (lowest === undefined) this.reset(agent);
    else if (this.#of(agent).serving !== lowest) this.#of(agent).serving = lowest - 1;
  }

  /** When no run is ready, all processes begin again from 1, and so agree. */
  reset(agent: string): void {
    this.#agents.delete(agent);
  }

  forget({ agent, sender }: Ranked): void {
    this.#of(agent).lastOf.delete(sender);
  }

  #of(agent: string) {
    const ranks = this.#agents.get(agent) ?? { serving: 0, lastOf: new Map<number | null, number>() };
    this.#agents.set(agent, ranks);
    return ranks;
  }
}

type Ranked = { agent: string; sender: number | null };

/** The rank of a run that has begun before. It is ahead of all that have not. */
export const COMING_BACK = 0;
/** The rank of staff's words, which go before all that the bot does. They keep it until they end. */
export const STAFF = -1;
/** In SQL, the rank that a queued run comes back with. */
export const RANK_COMING_BACK = `CASE WHEN rank = ${STAFF} THEN rank ELSE ${COMING_BACK} END`;
