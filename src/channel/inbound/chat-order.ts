import type { Clock } from '../../core/clock.js';

/** One message's place among those of its chat. */
export interface Place {
  /** Resolves once the earlier messages have left. Nothing, if they already have. */
  turn(): Promise<void> | undefined;
  leave(): void;
}

interface Entry {
  /** When its hold on the chat ends. */
  deadline: number;
  left?: boolean;
  turn?: Promise<void>;
  wake?: () => void;
  cancelEviction?: () => void;
}

/** Keeps each chat's messages in the order they were handed over. An idle chat has no entry. */
export class ChatOrder {
  readonly #lines = new Map<string, Entry[]>();
  readonly #clock: Clock;
  readonly #holdMs: number;

  constructor(clock: Clock, holdMs: number) {
    this.#clock = clock;
    this.#holdMs = holdMs;
  }

  join(chat: string): Place {
    const entry: Entry = { deadline: this.#clock.now() + this.#holdMs };
    const line = this.#lines.get(chat) ?? [];
    line.push(entry);
    this.#lines.set(chat, line);
    this.#advance(chat, line);
    return {
      turn: () => {
        if (!entry.left && line[0] !== entry) entry.turn ??= new Promise((resolve) => (entry.wake = resolve));
        return entry.turn;
      },
      leave: () => this.#leave(chat, line, entry),
    };
  }

  #leave(chat: string, line: Entry[], entry: Entry): void {
    if (entry.left) return;
    entry.left = true;
    line.splice(line.indexOf(entry), 1);
    entry.cancelEviction?.();
    entry.wake?.();
    if (line.length === 0) this.#lines.delete(chat);
    else this.#advance(chat, line);
  }

  #advance(chat: string, line: Entry[]): void {
    const first = line[0] as Entry;
    if (first.wake) {
      // It was waiting, not stuck, so it gets the full time and those behind it stay in order.
      first.deadline = this.#clock.now() + this.#holdMs;
      first.wake();
      first.wake = undefined;
    }
    if (line.length === 1) return;
    const remainingMs = Math.max(0, first.deadline - this.#clock.now());
    first.cancelEviction ??= this.#clock.setTimeout(() => this.#leave(chat, line, first), remainingMs);
  }
}
