import type { Json } from '../../../core/messages.js';
import { type ConversationMessage, directThreadOf, type Turn, withQuoted } from '../../../core/run.js';
import type { ConversationMemory, MemoryTurn, WaitingRequest } from '../../../pipeline/execution-context.js';
import type { Waiting } from '../../stores/approvals.js';
import { fromJsonText } from '../../stores/encoding.js';
import { type Person, quotedAuthorsOf, quotedIn, senderOf, tagOf, tagsIn, withoutQuotes } from '../../stores/people.js';
import { ALL_TURNS, type NewTurn, type Rewrite, type TurnData } from '../../stores/turns.js';
import { isSoundApproval, isSoundRequest, isSoundTurn } from '../damage.js';
import type { Attempt } from './attempt.js';
import { asGroupSaw, isUnseen, type Seen, seenOf } from './group-view.js';
import { clip } from './timeline.js';

/** `quoted` stays JSON in the store, so that erasure can take a person's quotes out of it. */
type StoredTurn = TurnData &
  Seen & {
    quoted?: Json[];
    /** An `open` turn is unfinished, until one of the same sender and thread is `closing`. */
    task?: 'open' | 'closing';
    /** Its run's seq, for an earlier run that is to catch up after a wait. */
    seq?: number;
  };

type Row = { owners: string | null; turn: StoredTurn };
/** A message of the sender's that has overtaken this run. */
type Overtaking = { seq: number; message: ConversationMessage; taint: string[] };

const UNREPEATABLE: ConversationMessage = {
  role: 'user',
  content: JSON.stringify({ note: 'One of these messages cannot be repeated here.' }),
};
const CANCELLED = JSON.stringify({ note: 'That request was cancelled afterwards. Do not go on with it unless asked.' });

/** One attempt's view of a conversation. What it changes is stored with the run's ending. */
export class StoredMemory implements ConversationMemory {
  readonly maxMessages: number;
  rewrite: Rewrite | undefined;
  readonly #attempt: Attempt;
  readonly #owner: Pick<Rewrite, 'conversation' | 'sender'>;
  // Turns are kept as JSON texts. So a step's later edits do not reach them, and what is no JSON fails in that step.
  /** Each with the tags of its owners. */
  readonly #loaded = new Map<string, string | null>();
  readonly #quoted: string[] = [];
  #keep: number;
  #isPrivate = false;
  #catchesUp = false;
  #overtaking: Promise<Overtaking[]> | undefined;
  #note: string | undefined;
  #hasOpenTask = false;
  #saved: { json: string; ifSeen?: boolean } | undefined;

  constructor(attempt: Attempt) {
    const { request } = attempt.claim;
    this.maxMessages = attempt.runtime.maxMessages;
    this.#keep = this.maxMessages;
    this.#attempt = attempt;
    this.#owner = { conversation: attempt.claim.lane, sender: senderOf(request) };
  }

  get turn(): NewTurn | undefined {
    const { claim, messages } = this.#attempt;
    if (!this.#saved || (this.#saved.ifSeen && !messages.hasReplied)) return undefined;
    const quoted = this.#quoted.length > 0 && { quoted: this.#quoted.map((json) => JSON.parse(json)) };
    const saved: TurnData = JSON.parse(this.#saved.json);
    const task = this.#taskOf(saved);
    if (this.#note) saved.messages = [...saved.messages, { role: 'user', content: this.#note }];
    const data = {
      thread: directThreadOf(claim.request.input),
      ...saved,
      ...(this.#isPrivate && seenOf(this.#attempt, saved)),
      ...quoted,
      task,
      seq: this.#catchesUp && !isUnseen(claim.request) ? claim.seq : undefined,
      run: claim.id,
    };
    const { conversation, sender } = this.#owner;
    return { conversation, sender, data, keep: this.#keep, quotedAuthors: quotedAuthorsOf(claim.request) };
  }

  async load({ byThread, pinned, withPrivate }: Parameters<ConversationMemory['load']>[0] = {}): Promise<Turn[]> {
    const { runtime, claim } = this.#attempt;
    const thread = byThread ? this.#thread : undefined;
    const rewritten = this.rewrite?.turns.map((data) => ({ data, owners: this.#loaded.get(data) ?? null }));
    const rows = rewritten ?? claim.turns ?? (await runtime.store.turns(claim.lane, { thread, pinned }));
    const stored = rows.flatMap(({ data, owners }) => {
      const turn = fromJsonText<StoredTurn>(data);
      return isSoundTurn(turn) ? { data, owners, turn } : [];
    });
    if (stored.length < rows.length && !this.rewrite) runtime.reportDamagedTurn(claim.lane);

    // A failed run that is retried leaves two turns. The later one holds all that the earlier one did.
    const latest = new Map(stored.map(({ turn }) => [turn.run, turn]));
    const own = this.#isPrivate && withPrivate ? tagsOf(this.#owner.sender) : [];
    const unfinished = stored.some(({ turn }) => turn.task) ? await this.#findUnfinished(stored) : [];
    const cancelled = this.#hasOpenTask ? await this.#findCancelled() : [];
    return stored.flatMap(({ data, owners, turn }) => {
      if (turn.run && (turn.run === claim.id || latest.get(turn.run) !== turn)) return [];
      if (thread && turn.thread && turn.thread !== thread.id) return [];
      if (pinned !== undefined && pinned !== Boolean(turn.pinned)) return [];
      if (!this.rewrite) this.#loaded.set(data, owners);
      const visible = !this.#isPrivate || isSentBy(own, turn, owners) ? turn : asGroupSaw(turn);
      if (!visible) return [];
      if (!unfinished.includes(turn)) return toTurn(visible);
      const note: Turn = { messages: [{ role: 'user', content: CANCELLED }], taint: [], thread: turn.thread };
      const turns = cancelled.includes(turn.run as string) ? [toTurn(visible), note] : [toTurn(visible)];
      return turns.map((one) => ({ ...one, unfinished: true }));
    });
  }

  markUnfinished(note: string): void {
    this.#note = JSON.stringify({ note });
  }

  #taskOf({ messages }: Turn): StoredTurn['task'] {
    if (this.#note) return 'open';
    const { triggered, input } = this.#attempt.claim.request;
    const isAside = triggered || input.interaction?.type === 'action' || input.interaction?.type === 'reaction';
    return this.#hasOpenTask && !isAside && messages.length > 1 ? 'closing' : undefined;
  }

  /** The store keeps these. Those of others count only while a run is queued, since their senders may never be back. */
  async #findUnfinished(stored: Row[]): Promise<StoredTurn[]> {
    const { runtime, claim } = this.#attempt;
    const keyOf = ({ owners, turn }: Row) => `${tagsIn(owners)[0]} ${turn.thread}`;
    let open: Row[] = [];
    for (const row of stored) {
      if (row.turn.task === 'open') open.push(row);
      if (row.turn.task === 'closing') open = open.filter((one) => keyOf(one) !== keyOf(row));
    }
    const own = open.filter((row) => this.#isOwnHere(row));
    if (own.length < open.length && (await runtime.store.laterRuns(claim, 1)).length === 0) open = own;
    this.#hasOpenTask ||= own.length > 0;
    if (open.length > 0) this.keepAll();
    return open.map(({ turn }) => turn);
  }

  /** The ids of the sender's runs here, up to their latest cancelled one. That took with it what it was to go on with. */
  async #findCancelled(): Promise<string[]> {
    const { runtime, claim } = this.#attempt;
    const { agent, address } = claim.request;
    const { authorId } = this.#owner.sender;
    const runs = await runtime.store.listRuns({
      agent,
      address,
      authorId,
      order: 'newest',
      from: claim.seq,
      limit: 20,
    });
    const latest = runs.findIndex(({ skipped, request }) => skipped === 'cancelled' && !request.triggered);
    return latest < 0 ? [] : runs.slice(latest).map(({ id }) => id);
  }

  #isOwnHere({ turn, owners }: Row): boolean {
    return turn.thread === this.#thread.id && isSentBy(tagsOf(this.#owner.sender), turn, owners);
  }

  catchUpAfterWaits(): void {
    this.#catchesUp = true;
  }

  /** Oldest first. Nothing overtakes a run before its first attempt, which has no stored timeline, or during one. */
  get overtaking(): Promise<Overtaking[]> | undefined {
    return this.#catchesUp && this.#attempt.claim.timeline ? (this.#overtaking ??= this.#readOvertaking()) : undefined;
  }

  async #readOvertaking(): Promise<Overtaking[]> {
    const { runtime, claim } = this.#attempt;
    const { adapter } = this.#owner.sender;
    const ended = await runtime.store.turns(claim.lane, { thread: this.#thread, pinned: false });
    const unfinished = await runtime.store.laterTurns(claim);
    const rows: Row[] = [
      ...ended.map(({ data, owners }) => ({ turn: fromJsonText<StoredTurn>(data), owners })),
      ...unfinished.map(({ data, sender, quotedAuthors = [] }) => {
        const quoted = quotedAuthors.map((authorId) => tagOf({ adapter, authorId }));
        return { turn: data, owners: [tagOf(sender), ...quoted].join('') };
      }),
    ];
    // A failed run that is retried leaves two turns.
    const bySeq = new Map<number, Overtaking>();
    for (const row of rows.filter((row) => isSoundTurn(row.turn) && this.#isOwnHere(row))) {
      const { seq = 0, messages, taint } = row.turn;
      if (seq <= claim.seq || !messages[0]) continue;
      // This run records the message, so a quote in it has to be one that erasure can take out.
      const erasable = quotedIn(JSON.stringify(messages[0]), adapter);
      const [, ...quoted] = tagsIn(row.owners);
      const message = quoted.every((tag) => erasable.includes(tag)) ? messages[0] : UNREPEATABLE;
      bySeq.set(seq, { seq, message, taint });
    }
    return [...bySeq.values()].sort((a, b) => a.seq - b.seq);
  }

  save(turn: Turn, { ifSeen }: { ifSeen?: boolean } = {}): void {
    this.#saved = { json: JSON.stringify(turn), ifSeen };
  }

  async waiting({
    byThread,
    limit = ALL_TURNS,
  }: Parameters<ConversationMemory['waiting']>[0] = {}): Promise<WaitingRequest[]> {
    const { runtime, claim } = this.#attempt;
    const waiting = await runtime.store.waitingIn(claim.lane, limit, byThread ? this.#thread : undefined);
    return waiting
      .filter(({ approval, request }) => isSoundApproval(approval) && isSoundRequest(request))
      .flatMap((one) => {
        const request = toRequest(one);
        if (!this.#isPrivate || tagOf(senderOf(one.request)) === tagOf(this.#owner.sender)) return request;
        const { tool: _tool, arguments: _input, ...seen } = request;
        return isUnseen(one.request) ? [] : seen;
      });
  }

  quote(material: Json): void {
    this.#quoted.push(JSON.stringify(material));
  }

  replace(turns: readonly MemoryTurn[]): void {
    const loaded = [...this.#loaded.keys()];
    // A turn that comes back as `load` gave it stays as it is stored, with all that this run was not shown.
    const storedAs = new Map<string, string>();
    for (const json of loaded) {
      const turn: StoredTurn = JSON.parse(json);
      for (const given of [turn, this.#isPrivate && asGroupSaw(turn)])
        if (given) storedAs.set(JSON.stringify(toTurn(given)), json);
    }
    const made = { run: undefined, shared: this.#isPrivate || undefined };
    const texts = turns.map(
      ({ unfinished: _unfinished, ...turn }) =>
        storedAs.get(JSON.stringify(turn)) ?? JSON.stringify({ ...turn, ...made }),
    );
    this.rewrite = { ...this.#owner, loaded, turns: texts };
  }

  async forget(): Promise<void> {
    const attempt = this.#attempt;
    await attempt.stepEffects.start(() => attempt.send(() => attempt.runtime.store.forget(this.#owner.conversation)));
    this.rewrite = attempt.claim.turns = undefined;
    this.#loaded.clear();
  }

  keepAll(): void {
    this.#keep = ALL_TURNS;
  }

  keepPrivate(): void {
    this.#isPrivate = this.#attempt.claim.request.input.event !== 'direct';
  }

  get #thread() {
    return { id: directThreadOf(this.#attempt.claim.request.input) };
  }
}

/** A turn that was migrated may name its sender with no adapter. */
const tagsOf = (person: Person) => [tagOf(person), tagOf({ authorId: person.authorId })];

/** A run's turn names its sender first. One that a step made is nobody's own, unless it has a single owner. */
function isSentBy(tags: string[], { run }: StoredTurn, owners: string | null): boolean {
  const [first = '', ...others] = tagsIn(owners);
  return tags.includes(first) && (run !== undefined || others.length === 0);
}

function toRequest({ approval, request, turnSoFar }: Waiting): WaitingRequest {
  const { author, question, askedInSource } = approval;
  // The turn has the message as the steps left it, and the taint that they added.
  const turn = isSoundTurn(turnSoFar?.data) ? (turnSoFar?.data as Turn) : undefined;
  const said = turn?.messages[0]?.content;
  const wanted = question.tool
    ? { tool: question.tool, arguments: clip(JSON.stringify(question.arguments ?? null)) }
    : askedInSource && { question: clip(question.body) };
  const taint = [...request.taint, ...(turn?.taint ?? [])];
  return {
    text: typeof said === 'string' ? toNoted(said, turnSoFar?.quotedAuthors) : '',
    author,
    ...wanted,
    taint,
    thread: directThreadOf(request.input),
  };
}

/** Another run records this text. So it has a quote only whole and as JSON, which erasure can take out. */
function toNoted(said: string, quotedAuthors: string[] = []): string {
  const reworded = new Set(quotedAuthors);
  const unquoted = withoutQuotes(said, (authorId) => reworded.delete(authorId) || true);
  if (reworded.size > 0) return '';
  return clip(said) === said ? said : clip(unquoted);
}

function toTurn({ quoted = [], ...stored }: StoredTurn): Turn {
  const { unseenPrompt: _unseen, shown: _shown, shared: _shared, task: _task, seq: _seq, ...turn } = stored;
  return quoted.length > 0 ? withQuoted(turn, quoted) : turn;
}
