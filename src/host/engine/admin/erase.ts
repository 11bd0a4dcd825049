import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import { checkOptions, idSchema } from '../../../core/options.js';
import type { Erasure, Person } from '../../stores/store.js';
import type { Agent } from '../agent.js';
import { conversationIdOf } from '../identifiers.js';

/** How much was erased. A file counts once, however many agents had it. */
export type ErasureResult = { runs: number; turns: number; files: number };

const personSchema = z.strictObject({ adapter: idSchema, authorId: idSchema });

export function toErasure(person: Person, agents: readonly Agent[], now: number): Erasure {
  checkOptions('erase', personSchema, person, ValidationError);
  const { adapter, authorId } = person;
  // On Telegram a direct chat's id is its person's, so that memory can be found even after its runs are pruned.
  const direct = { account: adapter, chat: `${adapter}:${authorId}`, audience: `direct:${authorId}` };
  return { adapter, authorId, now, conversations: agents.map(({ name }) => conversationIdOf(name, direct)) };
}
