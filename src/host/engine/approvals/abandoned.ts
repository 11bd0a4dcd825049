import { AsyncResource } from 'node:async_hooks';
import { ChatError } from '../../../core/errors.js';
import type { ApprovalRecord, Decision } from '../../stores/approvals.js';
import type { PlacedMessage, StoredMessage } from '../../stores/messages.js';
import { positions } from '../attempt/positions.js';
import { isSoundApproval } from '../damage.js';
import { MessageLog } from '../replies/message-log.js';
import { deleteTemporary } from '../replies/temporary.js';
import type { Runtime } from '../runtime.js';
import { approverTag } from './notices.js';
import { toNotice } from './wording.js';

/** How long an edit is left to the worker that began it, and so the wait before another try. */
const LEASE_MS = 50_000;

type Lease = { firstTriedAt: number; until: number };

/**
 * Tidies the messages that no attempt will. It closes the notices of runs that were cancelled, paused or skipped, and of
 * agents that are gone, and deletes the temporary messages that an attempt could not.
 */
export class AbandonedNotices {
  readonly #runtime: Runtime;
  readonly #agents: string[];
  #scanQueued = false;
  /** Resolves once no scan is under way. */
  done: Promise<void> = Promise.resolve();

  constructor(runtime: Runtime, agents: string[]) {
    this.#runtime = runtime;
    this.#agents = agents;
  }

  /** Starts a scan, and does not wait for it. It must not inherit the async context of a webhook that cancelled. */
  readonly close = AsyncResource.bind((): void => {
    if (this.#scanQueued) return;
    this.#scanQueued = true;
    // It fails only if the engine stops while the store is away, which has been reported.
    this.done = this.done.then(() => this.#scan()).catch(() => {});
  });

  async #scan(): Promise<void> {
    const { store, stopping } = this.#runtime;
    this.#scanQueued = false;
    for (const { notice, approval } of stopping.aborted ? [] : await store.staleNotices()) {
      if (!stopping.aborted && isSoundApproval(approval)) await this.#closeIfAbandoned(notice, approval);
    }
    for (const message of stopping.aborted ? [] : await store.staleTemporary()) {
      if (!stopping.aborted && message.progress.kind === 'temporary') await this.#delete(message);
    }
  }

  async #delete(message: PlacedMessage): Promise<void> {
    const runtime = this.#runtime;
    const run = await runtime.store.getRun(message.runId ?? '');
    const lease = run && (await this.#lease(message.position));
    if (!lease) return;
    const log = new MessageLog({ id: run.id, request: run.request, messages: [] }, runtime);
    await deleteTemporary(runtime, run.id, log, message, runtime.clock.now() - lease.firstTriedAt < runtime.outageMs);
  }

  async #closeIfAbandoned(notice: StoredMessage, approval: ApprovalRecord): Promise<void> {
    const runtime = this.#runtime;
    const { runId, agent } = approval;
    const { channel: name = '', address = '', parts = [] } = notice.target ?? {};
    const channel = runtime.channels.get(name);
    const run = channel && (await runtime.store.getRun(runId));
    if (!run || (run.status !== 'done' && this.#agents.includes(agent))) return;
    const lease = await this.#lease(approval.id);
    if (!lease) return;

    const { meta } = run.request;
    const decision = approval.decision as Decision;
    const key = positions.verdict(notice.position);
    const messages = new MessageLog({ id: runId, request: run.request, messages: [] }, runtime);
    const verdict = messages.at(key, { channel: name, address }, notice.progress);
    verdict.owners = approverTag(decision, address);
    const message = toNotice(key, approval, { channel, address, meta, report: runtime.report }, decision);
    try {
      await channel.out({ ...message, replaces: { channel: name, address, ids: parts.map(({ id }) => id) } }, address, {
        runId,
        meta,
        onShown: (shown) => messages.noteShown(verdict, shown),
      });
    } catch (cause) {
      if (cause instanceof ChatError && cause.retryable && runtime.clock.now() - lease.firstTriedAt < runtime.outageMs)
        return;
      const what = approval.isQuestion ? 'its question' : 'the notice of its approval';
      const problem = `Agent "${agent}": run ${runId} no longer waits, and ${what} could not be edited. Its buttons do nothing.`;
      runtime.report(Object.assign(new Error(problem, { cause }), { runId }));
    }
    await messages.save({ ...notice, state: 'current' });
  }

  /** Nothing if another worker, or an earlier scan, has lately tried. */
  async #lease(id: string): Promise<Lease | undefined> {
    const { values, clock, outageMs, retentionMs } = this.#runtime;
    const now = clock.now();
    let lease: Lease | undefined;
    await values.update<Lease>(`closing notice ${id}`, (earlier) => {
      const isFree = (earlier?.until ?? now) <= now;
      lease = isFree ? { firstTriedAt: earlier?.firstTriedAt ?? now, until: now + LEASE_MS } : undefined;
      return lease && { value: lease, ttlMs: outageMs + retentionMs };
    });
    return lease;
  }
}
