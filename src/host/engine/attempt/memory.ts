import type { ConversationTarget } from '../../../core/host.js';
import type { Turn } from '../../../core/run.js';
import type { ConversationMemory } from '../../../pipeline/execution-context.js';
import { senderOf } from '../../stores/erasing.js';
import type { Person } from '../../stores/store.js';
import { conversationIdOf } from '../identifiers.js';
import type { Attempt } from './attempt.js';

type StoredTurn = Turn & { run?: string };

/** A conversation in the store, as one attempt uses it. */
export class StoredMemory implements ConversationMemory {
  readonly maxMessages: number;
  /** What the attempt's ending is to store. */
  turn: { conversation: string; data: Turn; keep: number; sender: Person } | undefined;
  readonly #attempt: Attempt;
  readonly #id: string;

  constructor(attempt: Attempt, conversation: ConversationTarget) {
    this.maxMessages = attempt.runtime.maxMessages;
    this.#attempt = attempt;
    this.#id = conversationIdOf(attempt.claim.request.agent, conversation);
  }

  async load(): Promise<Turn[]> {
    const { runtime, claim } = this.#attempt;
    const stored = (await runtime.store.turns(this.#id)) as StoredTurn[];
    // A failed run that is retried leaves two turns. The later one holds all that the earlier one did.
    const latest = new Map(stored.map((turn) => [turn.run, turn]));
    return stored.filter((turn) => !turn.run || (turn.run !== claim.id && latest.get(turn.run) === turn));
  }

  save(turn: Turn): void {
    // Here, since a value that is no JSON would fail the commit that other runs share.
    const data = JSON.parse(JSON.stringify({ ...turn, run: this.#attempt.claim.id })) as StoredTurn;
    this.turn = { conversation: this.#id, data, keep: this.maxMessages, sender: senderOf(this.#attempt.claim.request) };
  }
}
