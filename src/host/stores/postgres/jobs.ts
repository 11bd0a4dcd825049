import type { Db, PgBoss, Job as PgBossJob } from 'pg-boss';
import { Interruption } from '../../../core/failure.js';
import type { ClaimFilter, Job, Jobs, Offer, Transaction } from '../driver.js';
import { groupBy } from '../group-by.js';
import type { OutageDetector } from './outages.js';

/** How long after its last heartbeat a job goes to another process. pg-boss allows no less. */
const LEASE_SECONDS = 10;
const HEARTBEAT_MS = 3000;
const FOREVER = 2 ** 31 - 1;
const QUEUE_OPTIONS = {
  heartbeatSeconds: LEASE_SECONDS,
  // The engine times runs out and counts their attempts. A job that pg-boss gave up on would block its chat.
  retryLimit: FOREVER,
  retryDelay: 0,
  expireInSeconds: 24 * 60 * 60,
  retentionSeconds: FOREVER,
};

/** Calls to pg-boss get `source`, not its id: that way it ignores a process whose delivery is out of date. */
type Lease = Job & { source: PgBossJob<JobData>; expiry: NodeJS.Timeout; renewal?: Promise<void> };
type JobData = Pick<Offer, 'seq' | 'lane'>;
/** `heartbeats` is a connection that no other work can hold up. */
type Connections = { heartbeats: Db; fetches: Db };

const queueOf = (agent: string) => `runs/${agent}`;

/** Has pg-boss hand the runs that may start to the workers: one queue for each agent, and one job for each such run. */
export class PgBossJobs implements Jobs {
  readonly #boss: PgBoss;
  readonly #connections: Connections;
  readonly #outages: OutageDetector;
  readonly #created = new Set<string>();
  readonly #held = new Set<Lease>();
  /** The leases that get heartbeats, by ticket: a later delivery of a job takes the place of an earlier one. */
  readonly #renewed = new Map<string, Lease>();
  readonly #heartbeat = setInterval(() => void this.#renewAll(), HEARTBEAT_MS).unref();
  #isRenewing = false;
  #stopped = false;

  constructor(boss: PgBoss, connections: Connections, outages: OutageDetector) {
    this.#boss = boss;
    this.#connections = connections;
    this.#outages = outages;
  }

  get wasAway(): boolean {
    return this.#outages.wasAway;
  }

  within(db: Db): Pick<Transaction, 'offer' | 'finish'> {
    return {
      offer: async (runs) => {
        for (const [agent, own] of groupBy(runs, ({ agent }) => agent)) {
          await this.#boss.insert(await this.#queue(agent), own.map(toJob), { db });
        }
      },
      finish: async (jobs) => {
        const leases = jobs as Lease[];
        // A heartbeat and a deletion each lock many jobs, in no set order, and so could wait for each other.
        for (const lease of leases) this.#endRenewal(lease);
        await Promise.all(leases.flatMap(({ renewal }) => renewal ?? []));
        const sources = leases.map(({ source }) => source);
        for (const [queue, own] of groupBy(sources, ({ name }) => name)) await this.#boss.deleteJob(queue, own, { db });
      },
    };
  }

  async take(agent: string, batchSize: number, { except, maxRank }: ClaimFilter): Promise<Job[]> {
    if (this.#outages.catchingUp) return [];
    const options = {
      batchSize,
      ignoreGroups: except,
      minPriority: maxRank && -maxRank,
      db: this.#connections.fetches,
    };
    const jobs = await this.#boss.fetch<JobData>(await this.#queue(agent), options);
    return this.#stopped ? [] : jobs.map((job) => this.#hold(job));
  }

  /** Ends all heartbeats, and returns the jobs that were still held. */
  stop(): Job[] {
    this.#stopped = true;
    clearInterval(this.#heartbeat);
    const held = [...this.#held];
    for (const lease of held) lease.drop();
    return held;
  }

  async #queue(agent: string): Promise<string> {
    if (!this.#created.has(agent)) await this.#boss.createQueue(queueOf(agent), QUEUE_OPTIONS);
    this.#created.add(agent);
    return queueOf(agent);
  }

  /** One statement for each queue, and one round at a time: a backlog of heartbeats would lose every lease. */
  async #renewAll(): Promise<void> {
    if (this.#isRenewing) return;
    this.#isRenewing = true;
    const renewals = [...groupBy([...this.#renewed.values()], ({ source }) => source.name)].map(([queue, leases]) => {
      const renewal = this.#renew(queue, leases);
      for (const lease of leases) lease.renewal = renewal;
      return renewal;
    });
    await Promise.all(renewals);
    this.#isRenewing = false;
  }

  async #renew(queue: string, leases: Lease[]): Promise<void> {
    const sources = leases.map(({ source }) => source);
    // If it goes on failing, the leases expire.
    const answer = await this.#boss.touch(queue, sources, { db: this.#connections.heartbeats }).catch(() => undefined);
    const touched = new Set(answer?.settled);
    for (const lease of leases) if (touched.has(lease.ticket) && this.#held.has(lease)) lease.expiry.refresh();
  }

  #endRenewal(lease: Lease): void {
    if (this.#renewed.get(lease.ticket) === lease) this.#renewed.delete(lease.ticket);
  }

  /** In real time, not the engine's: it is the server that measures a lease. */
  #hold(source: Lease['source']): Lease {
    const lost = new AbortController();
    const expiry = setTimeout(() => {
      // Otherwise the process stood still. A run that causes that must not be redone for ever.
      const Reason = this.wasAway ? Interruption : Error;
      lost.abort(new Reason('The run lost its lease, so another process may have taken it over.'));
    }, LEASE_SECONDS * 1000);
    const lease: Lease = {
      source,
      expiry,
      ...source.data,
      ticket: source.id,
      delivery: source.retryCount,
      lost: lost.signal,
      drop: () => {
        this.#endRenewal(lease);
        clearTimeout(expiry);
        this.#held.delete(lease);
      },
    };
    this.#held.add(lease);
    this.#renewed.set(lease.ticket, lease);
    return lease;
  }
}

/** A priority has 32 bits. Ranks beyond that are as one, and so are served oldest first. */
function toJob({ seq, lane, adapter, rank, ticket }: Offer) {
  return { id: ticket, data: { seq, lane }, priority: -Math.min(rank, FOREVER), group: { id: adapter } };
}
