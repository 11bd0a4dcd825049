import type { Clock } from '../../core/clock.js';
import { ValidationError } from '../../core/errors.js';
import type { ApprovalRecord, Decision, Question } from '../stores/store.js';
import { isSoundApproval } from './damage.js';
import { isDigest } from './identifiers.js';
import type { UseStore } from './store-handle.js';

export interface Approval extends Question, Omit<ApprovalRecord, 'question' | 'decision' | 'expiresAt'> {
  status: 'pending' | Decision['status'];
  /** The option that the owner chose. */
  option?: string;
  /** The approver who decided it in a chat. */
  by?: Decision['by'];
  expiresAt: Date;
}

/** A decision counts once: on an approval that is not pending, or whose run has ended, it throws a `ValidationError`. */
export interface Approvals {
  /** The pending ones, soonest to expire first. */
  list(): Promise<Approval[]>;
  get(id: string): Promise<Approval | undefined>;
  approve(id: string, choice?: { option?: string }): Promise<void>;
  deny(id: string): Promise<void>;
}

/** `by` is who makes the decisions, if that is known. */
export function createApprovals(use: UseStore, wake: () => void, clock: Clock, by?: Decision['by']): Approvals {
  function toApproval({ question, decision, expiresAt, ...origin }: ApprovalRecord): Approval {
    const status = expiresAt > clock.now() ? 'pending' : 'expired';
    return { ...origin, ...question, status, ...decision, expiresAt: new Date(expiresAt) };
  }

  /** Nobody can decide on a damaged one, so its run is woken, to fail on it. */
  async function sound(records: ApprovalRecord[]): Promise<Approval[]> {
    const approvals: Approval[] = [];
    for (const record of records) {
      if (isSoundApproval(record)) approvals.push(toApproval(record));
      else if (await use((store) => store.decide(record.id, { status: 'expired' }))) wake();
    }
    return approvals;
  }

  async function get(id: string): Promise<Approval | undefined> {
    const record = isDigest(id) ? await use((store) => store.getApproval(id)) : undefined;
    return record && (await sound([record]))[0];
  }

  async function decide(id: string, decision: Decision): Promise<void> {
    const approval = await get(id);
    if (!approval) throw new ValidationError('No approval has this id.');
    if (approval.status !== 'pending') throw new ValidationError(`This approval is already ${approval.status}.`);
    if (decision.status === 'approved') checkChoice(approval, decision.option);
    if (await use((store) => store.decide(id, { ...decision, by }))) return wake();
    if ((await get(id))?.status !== 'pending') throw new ValidationError('This approval is already decided.');
    throw new ValidationError("This approval's run has ended, so nothing waits for it. If it failed, retry it first.");
  }

  return {
    get,
    async list() {
      const records = await use((store) => store.pendingApprovals());
      return (await sound(records)).filter(({ status }) => status === 'pending');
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
