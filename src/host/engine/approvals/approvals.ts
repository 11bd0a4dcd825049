import { z } from 'zod';
import type { Clock } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import type { DecisionRequest } from '../../../core/host.js';
import { checkOptions, countSchema } from '../../../core/options.js';
import type { ApprovalRecord, Decision, Question } from '../../stores/approvals.js';
import { isSoundApproval } from '../damage.js';
import { isDigest } from '../identifiers.js';
import type { UseStore } from '../store-handle.js';

export interface Approval
  extends Question,
    Omit<ApprovalRecord, 'question' | 'decision' | 'askedAt' | 'expiresAt' | 'askedInSource' | 'isQuestion'> {
  status: 'pending' | Decision['status'];
  /** The option that the owner chose. */
  option?: string;
  /** Set if it expired early, because its run was cancelled. */
  withdrawn?: true;
  /** The approver who decided it in a chat. */
  by?: Decision['by'];
  askedAt: Date;
  decidedAt?: Date;
  expiresAt: Date;
}

/** `approve` and `deny` throw a `ValidationError` if the approval is not pending, or its run has ended. */
export interface Approvals {
  /** The pending ones, soonest to expire first. */
  list(): Promise<Approval[]>;
  /** The decided ones, newest first and 100 at a time. `after` is the last id of the previous page. */
  history(page?: { limit?: number; after?: string }): Promise<Approval[]>;
  get(id: string): Promise<Approval | undefined>;
  approve(id: string, choice?: { option?: string }): Promise<void>;
  deny(id: string): Promise<void>;
  /** @internal A part of `list()`. */
  slice(offset: number, limit: number): Promise<Approval[]>;
  /** @internal The length of `list()`, or `most` if that is less. */
  count(most: number): Promise<number>;
}

const WITHDRAWN = "This approval's run has ended, since it was cancelled. Nothing waits for it.";

const pageSchema = z.strictObject({
  limit: countSchema.optional(),
  after: z.custom(isDigest, "expected an approval's id").optional(),
});

/** With a `click`, its approver makes the decisions. */
export function createApprovals(use: UseStore, clock: Clock, click?: DecisionRequest): Approvals {
  function toApproval(record: ApprovalRecord): Approval {
    const { question, decision, askedAt, expiresAt, askedInSource: _, ...origin } = record;
    const status = expiresAt > clock.now() ? 'pending' : 'expired';
    const { at, ...decided } = decision ?? {};
    const times = { askedAt: new Date(askedAt), ...(at !== undefined && { decidedAt: new Date(at) }) };
    return { ...origin, ...question, status, ...decided, ...times, expiresAt: new Date(expiresAt) };
  }

  /** Leaves out the damaged approvals. Nobody could decide one, so it is expired, which makes its run fail. */
  async function readable(records: ApprovalRecord[]): Promise<Approval[]> {
    const approvals: Approval[] = [];
    for (const record of records) {
      if (isSoundApproval(record)) approvals.push(toApproval(record));
      else await use((store) => store.decide(record.id, { status: 'expired', at: clock.now() }));
    }
    return approvals;
  }

  async function get(id: string): Promise<Approval | undefined> {
    const record = isDigest(id) ? await use((store) => store.getApproval(id)) : undefined;
    return record && !record.isQuestion ? (await readable([record]))[0] : undefined;
  }

  async function decide(id: string, decision: Omit<Decision, 'at'>): Promise<void> {
    const approval = await get(id);
    if (!approval) throw new ValidationError('No approval has this id.');
    if (approval.withdrawn) throw new ValidationError(WITHDRAWN);
    if (approval.status !== 'pending') throw new ValidationError(`This approval is already ${approval.status}.`);
    if (decision.status === 'approved') checkChoice(approval, decision.option);
    if (await use((store) => store.decide(id, { ...decision, by: click?.by, at: clock.now() }, click?.adapter))) return;
    const latest = await get(id);
    if (latest?.withdrawn) throw new ValidationError(WITHDRAWN);
    if (latest?.status !== 'pending') throw new ValidationError('This approval is already decided.');
    throw new ValidationError("This approval's run has ended, so nothing waits for it. If it failed, retry it first.");
  }

  const slice = async (offset: number, limit: number) =>
    readable(await use((store) => store.pendingApprovals(clock.now(), offset, limit)));

  return {
    get,
    list: () => slice(0, Number.MAX_SAFE_INTEGER),
    slice,
    count: (most) => use((store) => store.countPending(clock.now(), most)),
    async history(page = {}) {
      checkOptions('approvals.history', pageSchema, page, ValidationError);
      return (await use((store) => store.decidedApprovals(page.limit ?? 100, page.after)))
        .filter(isSoundApproval)
        .map(toApproval);
    },
    approve: (id, { option } = {}) => decide(id, { status: 'approved', option }),
    deny: (id) => decide(id, { status: 'denied' }),
  };
}

function checkChoice({ options = [] }: Approval, option: string | undefined): void {
  if (options.length === 0 && option !== undefined) throw new ValidationError('This approval has no options.');
  if (options.length > 0 && !options.some(({ id }) => id === option)) {
    throw new ValidationError('Choose one of the options to approve.');
  }
}
