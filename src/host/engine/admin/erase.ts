import { z } from 'zod';
import { encodeAddress } from '../../../core/address.js';
import { ValidationError } from '../../../core/errors.js';
import { isId } from '../../../core/ids.js';
import { checkOptions, idSchema } from '../../../core/options.js';
import type { Erasure } from '../../stores/erasure.js';
import type { Person } from '../../stores/people.js';
import type { Agent } from '../agent.js';
import { conversationIdOf } from '../identifiers.js';

/** How much was erased. A file counts once, however many agents had it. */
export type ErasureResult = { runs: number; turns: number; files: number };

const personSchema = z.strictObject({ adapter: idSchema, authorId: idSchema });

export function toErasure(person: Person, agents: readonly Agent[], now: number): Erasure {
  checkOptions('erase', personSchema, person, ValidationError);
  const { adapter, authorId } = person;
  // A chat that is named after the person is their direct one, and so is found even if none of its runs is left.
  const threadId = `${adapter}:${authorId}`;
  const addresses = isId(threadId) ? [encodeAddress({ adapter, threadId }, Infinity)] : [];
  const memory = { account: adapter, chat: threadId, audience: `direct:${authorId}` };
  const conversations = agents.map(({ name }) => conversationIdOf(name, memory));
  return { adapter, authorId, now, direct: { addresses, conversations } };
}
