import { ValidationError } from '../../../core/errors.js';
import type { Receipt, Shown, ShownPart } from '../../../core/outgoing.js';
import type { Attempt } from '../attempt/attempt.js';

const PREFIX = 'shown:';
type Recorded = { channel: string; address: string; parts: ShownPart[] };

/** The platform's messages that show one reply, as the run's record knows them. */
export class ShownReply implements Shown {
  readonly key: string;
  readonly parts: ShownPart[];
  /** Whether this attempt has changed what it shows, so that later edits of it have to be made again. */
  changed = false;
  /** The key of the last version that this attempt has come to. */
  latest: string | undefined;
  /** While a stream runs, what a part shows changes unrecorded. */
  streaming = false;
  readonly #attempt: Attempt;
  readonly #place: Omit<Receipt, 'ids'>;
  #saved: string;

  /** The one at a send's position. */
  static at(attempt: Attempt, key: string, { channel, address, ids = [] }: Omit<Receipt, 'ids'> & Partial<Receipt>) {
    let shown = attempt.shown.get(key);
    if (!shown) {
      const parts = (attempt.recall(PREFIX + key) as Recorded | undefined)?.parts ?? ids.map((id) => ({ id }));
      shown = new ShownReply(attempt, key, { channel, address }, structuredClone(parts));
      attempt.shown.set(key, shown);
    }
    return shown;
  }

  /** The one that a receipt stands for. A receipt is only JSON, so it proves nothing by itself. */
  static of(attempt: Attempt, key: string, receipt: Receipt): ShownReply {
    for (const [entry, value] of attempt.claim.journal) {
      if (!entry.startsWith(PREFIX)) continue;
      const { channel, address, ids } = value as Recorded & { ids: string[] };
      if (channel === receipt.channel && address === receipt.address && receipt.ids.some((id) => ids.includes(id))) {
        return ShownReply.at(attempt, entry.slice(PREFIX.length), receipt);
      }
    }
    const { channel, address } = attempt.claim.request;
    const postsToSource = receipt.ids.length === 0 && receipt.channel === channel && receipt.address === address;
    if (attempt.taint.length === 0 || postsToSource) return ShownReply.at(attempt, key, receipt);
    throw new ValidationError('edit: a tainted run can edit only what it has sent itself.');
  }

  private constructor(attempt: Attempt, key: string, place: Omit<Receipt, 'ids'>, parts: ShownPart[]) {
    this.key = key;
    this.parts = parts;
    this.#attempt = attempt;
    this.#place = place;
    this.#saved = JSON.stringify(parts);
  }

  get receipt(): Receipt {
    const { channel, address } = this.#place;
    return { channel, address, ids: this.parts.map(({ id }) => id) };
  }

  async save(): Promise<void> {
    const parts = this.streaming ? this.parts.map(({ id }) => ({ id })) : this.parts;
    const json = JSON.stringify(parts);
    if (json === this.#saved) return;
    this.#saved = json;
    // Every id that it has had, since a replay may hold the receipt of an earlier version.
    const earlier = (this.#attempt.recall(PREFIX + this.key) as Receipt | undefined)?.ids ?? [];
    const ids = [...new Set([...earlier, ...this.receipt.ids])];
    await this.#attempt.record(PREFIX + this.key, { ids, parts: JSON.parse(json), ...this.#place });
  }
}
