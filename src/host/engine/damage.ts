import { z } from 'zod';
import type { RunRequest } from '../../core/host.js';
import type { ApprovalRecord, Claim, Store } from '../stores/store.js';

// What the engine needs of each thing that it reads back from a store.

const text = z.string();
const texts = z.array(text);
const parts = z.array(z.object({ type: text }));
const author = z.object({ id: text });

const requestSchema = z.object({
  channel: text,
  address: text,
  taint: texts,
  input: z.object({ adapter: text, event: text, threadId: text, message: z.object({ id: text, text, author }) }),
  conversation: z.object({ account: text, chat: text, audience: text, text }).optional(),
});

const approvalSchema = z.object({
  agent: text,
  channel: text,
  address: text,
  author,
  question: z.object({ body: text, options: z.array(z.object({ id: text })).optional() }),
  decision: z.object({ status: z.enum(['approved', 'denied', 'expired']) }).optional(),
});

const turnSchema = z.object({
  messages: z.array(
    z.object({
      role: z.enum(['system', 'user', 'assistant', 'tool']),
      content: z.union([text, parts]),
    }),
  ),
  taint: texts,
});

const outage = z.object({ since: z.number(), tries: z.int(), progress: z.int() }).optional();
/** By key. The first that matches counts. */
const JOURNAL_SCHEMAS: [RegExp, z.ZodType][] = [
  [/^tries$/, z.object({ round: z.int(), waived: z.int(), outage })],
  [/^(deaths-alone|group-size|last-pass)$|^expired:/, z.int()],
  [/^model-\d+$/, z.object({ content: parts, finishReason: z.json(), usage: z.object({}) }).nullable()],
  [/^tool-\d+-[^:]*$/, z.partialRecord(z.enum(['output', 'forModel', 'error']), z.unknown())],
  [/^(sent|edited|reacted):/, z.unknown()],
  [/^notice:/, texts],
  [/^said:/, z.object({ content: z.object({ body: text }), revision: z.int() })],
  [/^shown:/, z.object({ channel: text, address: text, ids: texts, parts: z.array(z.object({ id: text })) })],
  [/:once:.*"$/, z.object({ said: z.array(texts) })],
];

export class DamagedError extends Error {
  override readonly name = 'DamagedError';
  readonly retryable = false;

  constructor(what: 'request' | 'journal' | 'approval') {
    super(`The run's ${what} is damaged in the store.`);
  }
}

export const isSoundRequest = (request: RunRequest) => requestSchema.safeParse(request).success;
export const isSoundApproval = (approval: ApprovalRecord) => approvalSchema.safeParse(approval).success;

/** Takes the damaged entries out of a claim's journal, and says whether it had any. */
export function dropDamagedEntries({ journal, damaged = false }: Claim): boolean {
  const { size } = journal;
  for (const [key, value] of journal) {
    const schema = JOURNAL_SCHEMAS.find(([pattern]) => pattern.test(key))?.[1];
    if (schema && !schema.safeParse(value).success) journal.delete(key);
  }
  return damaged || journal.size < size;
}

/** Stands in a list for a request that cannot be read. */
export function blankRequest(agent: string): RunRequest {
  const message = { id: '', text: '', author: { id: '' } };
  const input = { adapter: '', event: 'direct' as const, threadId: '', channelId: '', message };
  return { agent, channel: '', subscriptionId: '', address: '', idempotencyKey: '', taint: [], input };
}

/** A store as runs read it: a missing or damaged approval throws, and a damaged turn is left out. */
export function checkingReads(store: Store, report: (error: Error) => void): Store {
  const reported = new Set<string>();
  const reads: Pick<Store, 'getApproval' | 'turns'> = {
    async getApproval(id) {
      const approval = await store.getApproval(id);
      // The approval that an erased run asks for is not stored, and it must not wait for that.
      if (!approval || !isSoundApproval(approval)) throw new DamagedError('approval');
      return approval;
    },
    async turns(conversation) {
      const stored = await store.turns(conversation);
      const sound = stored.filter((turn) => turnSchema.safeParse(turn).success);
      if (sound.length < stored.length && !reported.has(conversation)) {
        reported.add(conversation);
        report(new Error(`Conversation ${conversation} has a damaged turn in the store, which is left out.`));
      }
      return sound;
    },
  };
  return Object.setPrototypeOf(reads, store) as Store;
}
