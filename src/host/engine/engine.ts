import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import type { ChatChannel } from '../../channel/chat-channel.js';
import type { Transcripts } from '../../core/chats.js';
import { type Clock, systemClock } from '../../core/clock.js';
import { ValidationError } from '../../core/errors.js';
import type {
  CancelRequest,
  CancelResult,
  ChannelHost,
  DecisionRequest,
  IntakeEntry,
  RunRequest,
} from '../../core/host.js';
import { checkOptions } from '../../core/options.js';
import { readQuestionButton } from '../../core/question.js';
import { createReporter } from '../../core/report.js';
import type { Values } from '../../core/values.js';
import type { ExecutionContext } from '../../pipeline/execution-context.js';
import { Stack } from '../../pipeline/stack.js';
import { loadMemory } from '../../steps/execution/load-memory.js';
import { remember } from '../../steps/execution/remember.js';
import { respond } from '../../steps/execution/respond.js';
import { checkModel } from '../model/ai-sdk.js';
import { checkPublicTools } from '../model/public-tools.js';
import { ReportedError } from '../stores/driver.js';
import type { Halt } from '../stores/lanes.js';
import type { Person } from '../stores/people.js';
import { createValues } from '../stores/values.js';
import { type ErasureResult, toErasure } from './admin/erase.js';
import { searchRunless } from './admin/find-chats.js';
import { createRuns, type Runs } from './admin/runs.js';
import type { FoundRunless } from './admin/search.js';
import { type Overview, readOverview, readStats, type Stats } from './admin/stats.js';
import { type Trigger, type TriggerParts, trigger } from './admin/trigger.js';
import { type Agent, hasStream } from './agent.js';
import { answerByClick } from './approvals/answers.js';
import { type Approvals, createApprovals } from './approvals/approvals.js';
import { decideByClick } from './approvals/notices.js';
import { type Chats, createChats } from './chats/chats.js';
import { Followers } from './chats/followers.js';
import { toRunless } from './chats/intake-entries.js';
import { readFollowed, readStatus, retryForSender, toProgress } from './chats/progress.js';
import { schedule } from './chats/schedule.js';
import { findEntry } from './chats/transcript.js';
import { conversationIdOf, runIdOf, toNewRun } from './identifiers.js';
import { type ConversationKey, checkEngineOptions, type EngineOptions, type Limits } from './options.js';
import { Scheduler } from './queue/scheduler.js';
import { findOwnPost } from './replies/own-posts.js';
import { createRuntime } from './runtime.js';
import { type Started, shutDown } from './shutdown.js';
import { StoreHandle } from './store-handle.js';

const keySchema = z.object({ agent: z.string(), account: z.string(), chat: z.string(), audience: z.string() });

/** Stores the runs that channels dispatch, and has agents execute them. */
export class Engine implements ChannelHost {
  readonly agents: readonly Agent[];
  readonly clock: Clock;
  /** The steps that every attempt at a run passes through. */
  readonly execution = new Stack<ExecutionContext, 'loadMemory' | 'remember' | 'respond'>('execution', [
    ['loadMemory', loadMemory()],
    ['remember', remember()],
    ['respond', respond()],
  ]);
  readonly keepsFiles = true;
  readonly runs: Runs;
  readonly approvals: Approvals;
  readonly chats: Chats;
  readonly conversations: { erase(conversation: ConversationKey): Promise<void> };
  readonly #options: EngineOptions;
  readonly #limits: Limits;
  readonly #channels: Map<string, ChatChannel>;
  readonly #report: (error: Error) => void;
  readonly #store: StoreHandle;
  readonly #parts: TriggerParts;
  /** @internal An app sets this, so that `start()` waits a while for a store that is away. */
  waitsOutOutage = false;
  #started: Started | undefined;
  readonly #followers: Followers;
  readonly #wake = (agent?: string) => {
    this.#started?.scheduler?.wake(agent);
    if (agent === undefined) this.#followers.look({ othersOnly: true });
  };
  readonly #setAlarm = (at: number) => this.#started?.scheduler?.setAlarm(at);
  readonly #abortRuns = (ids: string[], why: Halt = 'cancelled') => {
    this.#started?.scheduler?.halt(ids, why);
    this.#followers.look();
  };

  constructor(options: EngineOptions) {
    this.#limits = checkEngineOptions(options);
    this.#options = options;
    this.#channels = new Map(options.channels.map((channel) => [channel.name, channel]));
    const report = createReporter(options.onError);
    this.#report = (error) => {
      if (!(error.cause instanceof ReportedError)) report(error);
    };
    this.agents = options.agents;
    this.clock = options.clock ?? systemClock;

    const hooks = { wake: this.#wake, report: this.#report, halt: this.#abortRuns, setAlarm: this.#setAlarm };
    this.#store = new StoreHandle(options.store, hooks);
    this.#followers = new Followers(this.#store.use, this.clock);
    this.runs = createRuns(this.#store.use, this.#abortRuns, this.clock, this.#limits.retentionMs);
    this.approvals = createApprovals(this.#store.use, this.clock);
    this.#parts = {
      agents: this.agents,
      channels: this.#channels,
      clock: this.clock,
      use: this.#store.use,
      add: (request, options) => this.#add(request, options),
      setAlarm: this.#setAlarm,
    };
    this.chats = createChats(this.#parts);
    this.conversations = {
      erase: async (key) => {
        checkOptions('conversations.erase', keySchema, key, ValidationError);
        await this.#store.use((store) => store.forget(conversationIdOf(key.agent, key)));
      },
    };
  }

  /** Keys and values that expire, for steps. They are in the store. */
  readonly values: Values = {
    get: (key) => this.#store.use((store) => createValues(store, this.clock).get(key)),
    set: (key, value, ttlMs) => this.#store.use((store) => createValues(store, this.clock).set(key, value, ttlMs)),
    update: (key, change) => this.#store.use((store) => createValues(store, this.clock).update(key, change)),
  };

  /** For the adapters that serve their chats themselves. Channels call this. */
  readonly transcripts: Transcripts = {
    read: (address, page) => this.chats.transcript(address, page),
    progress: (runId) => this.#store.use((store) => readFollowed(store, runId)).then((run) => run && toProgress(run)),
    find: (address, messageId) => this.#store.use((store) => findEntry(store, address, messageId)),
    status: (address) => this.#store.use((store) => readStatus(store, address, this.clock.now())),
    version: (address) => this.#store.use((store) => store.versionsOf([address], this.clock.now())).then(String),
    follow: (address, runIds, signal) => this.#followers.follow(address, runIds, signal),
    retry: (runId) => this.#store.use((store) => retryForSender(store, runId)),
  };

  stats(): Promise<Stats> {
    return this.#store.use((store) => readStats(store, this.clock.now()));
  }

  /** @internal */
  overview(): Promise<Overview> {
    const agents = this.agents.map(({ name }) => name);
    return this.#store.use((store) => readOverview(store, agents, this.clock.now()));
  }

  /** @internal Finds the transcripts' entries that no run has, and reads about `most` at most. */
  searchRunless({ search, limit }: { search: string; limit: number }, most: number): Promise<FoundRunless> {
    return this.#store.use((store) => searchRunless(store, search, limit, most));
  }

  /** Takes a click on an approval's notice or on a question. Channels call this. */
  decide(click: DecisionRequest): Promise<boolean> {
    if (readQuestionButton(click.buttonId)) return this.#store.use((store) => answerByClick(click, store, this.clock));
    return decideByClick(click, this.#store.use, createApprovals(this.#store.use, this.clock, click));
  }

  /** Cancels a sender's unfinished runs in one chat, once for each key. Channels call this. */
  async cancel(request: CancelRequest): Promise<CancelResult> {
    const now = this.clock.now();
    const expiresAt = now + this.#limits.retentionMs;
    const { ids, ...result } = await this.#store.use((store) => store.cancelFrom(request, now, expiresAt));
    this.#abortRuns(ids);
    return { cancelled: ids.length, ...result };
  }

  /** @internal */
  async record(entry: IntakeEntry): Promise<void> {
    // An earlier delivery of the message may have been accepted.
    const runs = entry.sent ? [] : this.agents.map(({ name }) => runIdOf({ agent: name, idempotencyKey: entry.key }));
    await this.#store.use((store) => store.addRunless(toRunless(entry), this.clock.now(), runs));
  }

  /** @internal */
  markUndelivered(adapter: string, messageId: string): Promise<void> {
    return this.#store.use((store) => store.markUndelivered(adapter, messageId, this.clock.now()));
  }

  /** Stores a run that no message started, once for each agent and key. It resolves after the commit. */
  trigger(wanted: Trigger): Promise<{ runId: string; deduplicated: boolean }> {
    return trigger(wanted, this.#parts);
  }

  /** Removes all that one person wrote or caused, and ends their unfinished runs. On SQLite it rewrites the file. */
  async erase(person: Person): Promise<ErasureResult> {
    const erasure = toErasure(person, this.agents, this.clock.now());
    return this.#store.use(async (store) => {
      const { runIds, turns, files } = await store.erasePerson(erasure);
      this.#abortRuns(runIds);
      await store.scrub();
      return { runs: runIds.length, turns, files };
    });
  }

  /** Opens the store, starts the channels, and takes up the runs that are queued. */
  async start(): Promise<void> {
    if (this.#started) throw new Error('The engine is already started.');
    const started: Started = { stopping: new AbortController(), channels: [], store: this.#store };
    this.#started = started;
    started.starting = this.#start(started);
    try {
      await started.starting;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** Lets the running runs finish and reply, then stops the channels and closes the store, within `stopTimeoutMs`. */
  async stop(): Promise<void> {
    const started = this.#started;
    if (!started) return;
    const settings = { ...this.#limits, clock: this.clock, report: this.#report };
    started.stopped ??= shutDown(started, settings).finally(() => {
      this.execution.unlock();
      this.#started = undefined;
    });
    await started.stopped;
  }

  /** Resolves once no run is queued or running, or the engine stops. One that waits for an approval is neither. */
  async idle(): Promise<void> {
    await this.#started?.scheduler?.idle();
  }

  /** The post of a run that has begun a thread, for intake steps. */
  readonly ownPost: NonNullable<ChannelHost['ownPost']> = (thread) => findOwnPost(this.values, thread);

  /** Stores one run per agent and key. Channels call this; it resolves after the commit. */
  async dispatch({ files, ...request }: RunRequest): Promise<{ runId: string; deduplicated: boolean }> {
    const { agent, conversation } = request;
    if (!this.agents.some(({ name }) => name === agent)) throw new ValidationError('The engine has no such agent.');
    if (conversation && !(await this.#authorize(request))) {
      throw new ValidationError(`conversations.authorize denied agent "${agent}" this conversation.`);
    }
    if (!this.#started?.acceptsRuns) throw new Error('The engine is not started.');
    return await this.#add(request, { files });
  }

  async #authorize({ agent, channel, conversation, invoker }: RunRequest): Promise<boolean> {
    if (!conversation) return true;
    const { account, chat, audience } = conversation;
    return Boolean(await this.#options.conversations?.authorize({ agent, account, chat, audience, channel, invoker }));
  }

  async #add(request: RunRequest, { files, at }: Parameters<TriggerParts['add']>[1]) {
    const { store } = this.#options;
    const run = toNewRun(request, this.clock.now(), files);
    const isLater = at !== undefined && Number(at) > run.createdAt;
    const added = await (isLater ? schedule(store, run, at) : store.add(run));
    return { runId: run.id, deduplicated: !added };
  }

  /** @internal Finds missing packages, and touches neither a platform nor a database. */
  async check(): Promise<void> {
    await this.#options.store.check();
    for (const agent of this.agents) {
      if (hasStream(agent)) checkPublicTools(agent);
      else if ('model' in agent) await checkModel(agent);
    }
  }

  async #start(started: Started): Promise<void> {
    const stopping = started.stopping.signal;
    setMaxListeners(0, stopping);
    const steps = this.execution.lock('engine');
    if (!(await this.#store.open(stopping, this.clock, this.waitsOutOutage))) return;
    await this.check();
    await this.#reportStranded();
    started.acceptsRuns = true;
    for (const channel of this.#options.channels) {
      if (stopping.aborted) return;
      started.channels.push(channel);
      await channel.start(this).catch((error: unknown) => {
        // Do not stop this channel: it has cleaned up after itself, or it belongs to another host.
        started.channels.pop();
        throw error;
      });
    }
    if (stopping.aborted) return;
    const parts = { store: this.#options.store, clock: this.clock, channels: this.#channels, report: this.#report };
    const calls = { authorize: (request: RunRequest) => this.#authorize(request) };
    started.scheduler = new Scheduler(
      this.agents,
      createRuntime({ ...this.#limits, ...parts, ...calls, followers: this.#followers, stopping, steps }),
    );
  }

  async #reportStranded(): Promise<void> {
    const strays = await this.#options.store.stranded(this.agents.map(({ name }) => name));
    if (strays.length > 0) {
      const list = strays.map(({ agent, count }) => `${count} of ${JSON.stringify(agent)}`).sort();
      const problem = `The store has unfinished runs of agents that this engine lacks: ${list.join(', ')}.`;
      this.#report(new Error(`${problem} They wait until an agent of that name is started.`));
    }
  }
}
