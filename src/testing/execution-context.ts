import { ValidationError } from '../core/errors.js';
import { type RunRequest, STORED_FILE } from '../core/host.js';
import { type Addressing, type Json, type ThreadMessage, toPayload } from '../core/messages.js';
import { checkOptions } from '../core/options.js';
import { type Content, paragraphs } from '../core/outgoing.js';
import { type Answer, findOption, questionSchema, type SenderQuestion } from '../core/question.js';
import {
  type ConversationMessage,
  directThreadOf,
  type ExecutionState,
  type ModelMessages,
  type Reminder,
  type Turn,
  withQuoted,
} from '../core/run.js';
import type { Values } from '../core/values.js';
import { userMessage } from '../host/engine/attempt/prompt.js';
import { collect, readContent } from '../host/engine/replies/content.js';
import { createMemoryStore } from '../host/stores/memory.js';
import { createValues } from '../host/stores/values.js';
import { passCall, type ToolCall, type ToolMiddleware } from '../pipeline/around-tool.js';
import type { ConversationMemory, ExecutionContext, LaterRun, WaitingRequest } from '../pipeline/execution-context.js';
import type { TestClock } from './clock.js';
import { intakeContext } from './contexts.js';
import type { TestMessage } from './message.js';

type Given =
  'runId' | 'invoker' | 'meta' | 'taint' | 'attempt' | 'usage' | 'skipped' | 'signal' | 'receivedAt' | 'isAnswer';

type ExecutionOptions = TestMessage &
  Addressing &
  Partial<Pick<ExecutionContext, Given>> & {
    adapter?: string;
    history?: ConversationMessage[];
    clock?: TestClock;
    state?: Partial<ExecutionState>;
    /** The stored turns. Without any, not even `[]`, the agent has no `conversation`. */
    turns?: Awaited<ReturnType<ConversationMemory['load']>>;
    /** Default 40. */
    maxMessages?: number;
    /** Stands in for the agent. */
    run?: (ctx: ExecutionContext & Recorded) => unknown;
    /** Default false: any error is the run's last. */
    willRetry?: boolean | ((error: unknown) => boolean);
    /** What the methods of these names answer. */
    laterRuns?: LaterRun[];
    waiting?: WaitingRequest[];
    threadMessages?: ThreadMessage[];
    /** What the sender answers to each `ask`, in order. A text is matched with the options. Later questions expire. */
    answers?: (string | Answer | undefined)[];
    /** What earlier runs have scheduled. */
    reminders?: Reminder[];
    /** What `ctx.outageMs` answers. */
    outageMs?: number;
    /** Default: a new, empty one. */
    values?: Values;
    /** What `once` has recorded. Give two contexts the same one to test a replay. */
    recorded?: Map<string, unknown>;
  };

interface Recorded {
  /** The texts that the step passed to `reply` or `emit`, as edited. */
  readonly replies: string[];
  /** What the step passed to `ask`. */
  readonly asked: SenderQuestion[];
  /** Each emoji that the step passed to `react`, and `'typing'` or `'handOver'` for each call of those. */
  readonly gestures: string[];
  /** Each text that the step passed to `showTemporary`. */
  readonly temporary: string[];
  /** What the step passed to `schedule`. */
  readonly scheduled: { at: Date | number; text: string }[];
  /** The turns that the step passed to `memory.save`. */
  readonly saved: Turn[];
  /** What the step passed to `ctx.report`. */
  readonly reported: Error[];
  readonly clock: TestClock;
  /** Passes a call through what steps have given `aroundTool`, and then to `execute`. Resolves to whether it got there. */
  callTool(call: Pick<ToolCall, 'name'> & Partial<ToolCall>, execute?: () => unknown): Promise<boolean>;
}

/** A context for testing one execution step with no engine. Every field has a default. */
export function executionContext(options: ExecutionOptions = {}): ExecutionContext & Recorded {
  let { turns } = options;
  const quoted: Json[] = [];
  const { maxMessages = 40, willRetry = false, recorded = new Map<string, unknown>() } = options;
  const { incoming, channel, clock, signal, reported, report } = intakeContext({ ...options, state: undefined });
  const input = toPayload(incoming);
  const inThread = <T extends { thread?: string }>(all: readonly T[] = [], byThread = false) =>
    all.filter(({ thread }) => !byThread || !thread || thread === directThreadOf(input));
  const files: Record<string, Uint8Array> = {};
  // As `acceptAttachments` leaves them.
  for (const [index, { data, type, name, mimeType }] of incoming.message.attachments.entries()) {
    if (!(data instanceof Uint8Array)) continue;
    const ref = `${STORED_FILE}${index}`;
    files[ref] = data;
    (input.message.attachments ??= []).push({ type, name, mimeType, size: data.length, ref });
  }
  const [replies, saved, taint] = [[] as string[], [] as Turn[], new Set(options.taint ?? ['channel:chat'])];
  const [gestures, temporary] = [[] as string[], [] as string[]];
  const aroundTool: ToolMiddleware[] = [];
  const asked: SenderQuestion[] = [];
  const scheduled: Recorded['scheduled'] = [];
  let reminders = options.reminders ?? [];
  async function send(content: Content, index = replies.length) {
    const { title, body } = await collect(readContent('reply', content));
    replies[index] = paragraphs(title, body);
    return { channel: 'chat', address: channel.to(incoming), ids: [`${index}`] };
  }

  const ctx: ExecutionContext & Recorded = {
    stack: 'execution',
    runId: options.runId ?? 'run-1',
    agent: 'agent',
    input,
    addressing: { botMentions: options.botMentions, repliesToBot: options.repliesToBot },
    invoker: options.invoker,
    meta: { ...options.meta },
    state: { ...options.state } as ExecutionState,
    attempt: options.attempt ?? 1,
    usage: options.usage,
    skipped: options.skipped,
    isAnswer: options.isAnswer ?? false,
    history: [...(options.history ?? [])] as ModelMessages,
    prompt: input.message.attachments
      ? userMessage({ input } as RunRequest)
      : { role: 'user', content: input.message.text },
    answer: [],
    memory: turns && {
      maxMessages,
      load: async ({ byThread, pinned } = {}) =>
        structuredClone(
          inThread(turns, byThread).filter((turn) => pinned === undefined || pinned === Boolean(turn.pinned)),
        ),
      save(turn, { ifSeen } = {}) {
        if (!ifSeen || replies.length > 0) saved.push(withQuoted(turn, quoted));
      },
      waiting: async ({ byThread, limit = Infinity } = {}) =>
        limit > 0 ? inThread(options.waiting, byThread).slice(-limit) : [],
      quote: (material) => void quoted.push(material),
      replace: (replacement) => void (turns = [...replacement]),
      forget: async () => void (turns = []),
      keepAll() {},
      keepPrivate() {},
      markUnfinished() {},
      catchUpAfterWaits() {},
    },
    get taint() {
      return [...taint];
    },
    addTaint(...sources) {
      for (const source of sources) taint.add(source);
    },
    runAgent: async () => {
      await options.run?.(ctx);
    },
    aroundTool: (middleware) => void aroundTool.push(middleware),
    endAgent: (reason) => void (ctx.skipped = reason),
    showTemporary: (text) => void temporary.push(text),
    temporary,
    callTool(given, execute) {
      const call: ToolCall = { input: {}, approved: false, ...given };
      return passCall(aroundTool, call, async () => {
        const [{ status }] = await Promise.allSettled([(async () => execute?.())()]);
        call.outcome = status === 'fulfilled' ? 'done' : 'failed';
      });
    },
    willRetry: typeof willRetry === 'function' ? willRetry : () => willRetry,
    outageMs: () => options.outageMs,
    values: options.values ?? createValues(createMemoryStore(), clock),
    receivedAt: options.receivedAt ?? clock.now(),
    laterRuns: async ({ own } = {}) =>
      (options.laterRuns ?? []).filter(
        ({ input: later }) =>
          !own || (later.threadId === input.threadId && later.message.author.id === input.message.author.id),
      ),
    threadMessages: async (limit) => options.threadMessages?.slice(-limit) ?? [],
    async readFile(ref) {
      const data = files[ref as string];
      if (!data) throw new ValidationError('readFile: the context was given no such file.');
      return data;
    },
    reply: (content) => send(content),
    edit: ({ ids }, content) => send(content, Number(ids[0])),
    async ask(question) {
      checkOptions('ask', questionSchema, question, ValidationError);
      const answer = options.answers?.[asked.length];
      asked.push(question);
      if (typeof answer !== 'string') return answer;
      const option = findOption(question.options, answer);
      return { text: answer, ...(option && { option: option.id }) };
    },
    react: async (emoji) => void gestures.push(emoji),
    typing: async () => void gestures.push('typing'),
    async schedule(run) {
      const runId = `scheduled-${scheduled.push(run)}`;
      reminders = [...reminders, { runId, at: new Date(run.at), text: run.text }];
      return { runId };
    },
    reminders: async () => reminders.toSorted((a, b) => Number(a.at) - Number(b.at)),
    async unschedule(runId) {
      const others = reminders.filter((reminder) => reminder.runId !== runId);
      if (others.length === reminders.length)
        throw new ValidationError('unschedule: the context has no such reminder.');
      reminders = others;
    },
    handOver: async () => void gestures.push('handOver'),
    async once<T>(name: string, work: () => T | Promise<T>) {
      if (!recorded.has(name)) recorded.set(name, JSON.parse(JSON.stringify({ result: await work() })).result);
      return recorded.get(name) as T;
    },
    channels: {
      findOneOrFail: () => ({
        emit: (content) => send(content).then(() => {}),
        send: (content) => send(content),
        approve: ({ title, body }) => send({ title, body }).then(() => ({ approved: false })),
      }),
    },
    clock,
    signal,
    report,
    replies,
    asked,
    gestures,
    scheduled,
    saved,
    reported,
  };
  return ctx;
}
