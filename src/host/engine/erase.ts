import { z } from 'zod';
import { ValidationError } from '../../core/errors.js';
import { checkOptions, idSchema } from '../../core/options.js';
import type { Erasure, Person, Store } from '../stores/store.js';
import type { Agent } from './agent.js';
import { DamagedError } from './damage.js';
import { conversationIdOf } from './identifiers.js';

/** How much was erased. A file counts once, however many agents had it. */
export type ErasureResult = { runs: number; turns: number; files: number };

const personSchema = z.strictObject({ adapter: idSchema, authorId: idSchema });

export function toErasure(person: Person, agents: readonly Agent[], now: number): Erasure {
  checkOptions('erase', personSchema, person, ValidationError);
  const { adapter, authorId } = person;
  // Where a direct chat is named after its person, as on Telegram, its memory is found with no run to point to it.
  const direct = { account: adapter, chat: `${adapter}:${authorId}`, audience: `direct:${authorId}` };
  return { adapter, authorId, now, conversations: agents.map(({ name }) => conversationIdOf(name, direct)) };
}

/** A store as runs read it. The approval that an erased run asks for is not stored, and it must not wait for that. */
export function heedingErasure(store: Store): Store {
  const reads: Pick<Store, 'getApproval'> = {
    async getApproval(id) {
      const approval = await store.getApproval(id);
      if (!approval) throw new DamagedError('approval');
      return approval;
    },
  };
  return Object.setPrototypeOf(reads, store) as Store;
}
