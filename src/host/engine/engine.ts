import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import { type Clock, systemClock } from '../../core/clock.js';
import { ValidationError } from '../../core/errors.js';
import type { CancelRequest, CancelResult, ChannelHost, DecisionRequest, RunRequest } from '../../core/host.js';
import { checkOptions } from '../../core/options.js';
import { createReporter } from '../../core/report.js';
import type { Values } from '../../core/values.js';
import type { ExecutionContext } from '../../pipeline/execution-context.js';
import { Stack } from '../../pipeline/stack.js';
import { loadMemory } from '../../steps/execution/load-memory.js';
import { remember } from '../../steps/execution/remember.js';
import { respond } from '../../steps/execution/respond.js';
import { checkModel } from '../model/ai-sdk.js';
import type { Person } from '../stores/store.js';
import { createValues } from '../stores/values.js';
import { type ErasureResult, toErasure } from './admin/erase.js';
import { createRuns, type Runs } from './admin/runs.js';
import { type Overview, readOverview, readStats, type Stats } from './admin/stats.js';
import { type Trigger, triggerRequest } from './admin/trigger.js';
import type { Agent } from './agent.js';
import { type Approvals, createApprovals } from './approvals/approvals.js';
import { decideByClick } from './approvals/notices.js';
import { checkingReads } from './damage.js';
import { conversationIdOf, laneOf, runIdOf } from './identifiers.js';
import { type ConversationKey, checkEngineOptions, type EngineOptions } from './options.js';
import { Crowd } from './queue/retry-policy.js';
import { Scheduler } from './queue/scheduler.js';
import type { Runtime } from './runtime.js';
import { endLife, type Life } from './shutdown.js';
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
  readonly conversations: { erase(conversation: ConversationKey): Promise<void> };
  readonly #options: EngineOptions;
  readonly #runtime: Omit<Runtime, 'stopping' | 'steps'>;
  readonly #store: StoreHandle;
  #life: Life | undefined;
  readonly #wake = () => this.#life?.scheduler?.wake();

  constructor(options: EngineOptions) {
    const limits = checkEngineOptions(options);
    const { store, agents, clock = systemClock } = options;
    const report = createReporter(options.onError);
    const wake = this.#wake;
    const channels = new Map(options.channels.map((channel) => [channel.name, channel]));

    this.agents = agents;
    this.clock = clock;
    this.#options = options;
    this.#runtime = {
      ...limits,
      store: checkingReads(store, report),
      clock,
      channels,
      report,
      crowd: new Crowd(),
      values: createValues(store, clock),
    };
    const hooks = { wake, report, cancelled: (ids: string[]) => this.#life?.scheduler?.cancel(ids) };
    this.#store = new StoreHandle(store, hooks);
    this.runs = createRuns(this.#store.use, hooks, clock);
    this.approvals = createApprovals(this.#store.use, wake, clock);
    this.conversations = {
      erase: async (key) => {
        checkOptions('conversations.erase', keySchema, key, ValidationError);
        await this.#store.use((store) => store.erase(conversationIdOf(key.agent, key)));
      },
    };
  }

  /** Keys and values that expire, for steps. They are in the store. */
  readonly values: Values = {
    get: (key) => this.#store.use(() => this.#runtime.values.get(key)),
    set: (key, value, ttlMs) => this.#store.use(() => this.#runtime.values.set(key, value, ttlMs)),
    update: (key, change) => this.#store.use(() => this.#runtime.values.update(key, change)),
  };

  stats(): Promise<Stats> {
    return this.#store.use((store) => readStats(store, this.clock.now()));
  }

  /** @internal */
  overview(): Promise<Overview> {
    const agents = this.agents.map(({ name }) => name);
    return this.#store.use((store) => readOverview(store, agents, this.clock.now()));
  }

  /** Takes an approver's click on a notice. Channels call this. */
  decide(click: DecisionRequest): Promise<boolean> {
    return decideByClick(click, this.values, createApprovals(this.#store.use, this.#wake, this.clock, click.by));
  }

  /** Cancels a sender's unfinished runs in one chat, once for each key. Channels call this. */
  async cancel(request: CancelRequest): Promise<CancelResult> {
    const now = this.clock.now();
    const sender = { ...request, expiresAt: now + this.#runtime.retentionMs };
    const { ids, deduplicated } = await this.#store.use((store) => store.cancelFrom(sender, now));
    this.#life?.scheduler?.cancel(ids);
    return { cancelled: ids.length, deduplicated };
  }

  /** Stores a run that no message started, once for each agent and key. It resolves after the commit. */
  trigger(trigger: Trigger): Promise<{ runId: string; deduplicated: boolean }> {
    const { channels } = this.#runtime;
    return this.#store.use(async (store) =>
      this.#add(await triggerRequest(trigger, { agents: this.agents, channels, store })),
    );
  }

  /** Removes all that one person wrote or caused, and ends their unfinished runs. On SQLite it rewrites the file. */
  async erase(person: Person): Promise<ErasureResult> {
    const erasure = toErasure(person, this.agents, this.clock.now());
    return this.#store.use(async (store) => {
      const { runIds, turns, files } = await store.erasePerson(erasure);
      this.#life?.scheduler?.cancel(runIds);
      await store.scrub?.();
      return { runs: runIds.length, turns, files };
    });
  }

  /** Opens the store, starts the channels, and takes up the runs that are queued. */
  async start(): Promise<void> {
    if (this.#life) throw new Error('The engine is already started.');
    const life: Life = { stopping: new AbortController(), channels: [] };
    this.#life = life;
    life.starting = this.#start(life);
    try {
      await life.starting;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** Lets the running runs finish and reply, then stops the channels and closes the store, within `stopTimeoutMs`. */
  async stop(): Promise<void> {
    const life = this.#life;
    if (!life) return;
    life.stopped ??= endLife(life, this.#runtime, () => this.execution.unlock()).finally(
      () => (this.#life = undefined),
    );
    await life.stopped;
  }

  /** Resolves once no run is queued or running, or the engine stops. One that waits for an approval is neither. */
  async idle(): Promise<void> {
    await this.#life?.scheduler?.idle();
  }

  /** Stores one run per agent and key. Channels call this; it resolves after the commit. */
  async dispatch({ files, ...request }: RunRequest): Promise<{ runId: string; deduplicated: boolean }> {
    const { agent, channel, conversation, invoker } = request;
    if (!this.agents.some(({ name }) => name === agent)) throw new ValidationError('The engine has no such agent.');
    if (conversation) {
      const { account, chat, audience } = conversation;
      const allowed = await this.#options.conversations?.authorize({
        agent,
        account,
        chat,
        audience,
        channel,
        invoker,
      });
      if (!allowed) throw new ValidationError(`conversations.authorize denied agent "${agent}" this conversation.`);
    }
    if (!this.#life?.storeOpen) throw new Error('The engine is not started.');
    return this.#add(request, files);
  }

  async #add(request: RunRequest, files?: RunRequest['files']): Promise<{ runId: string; deduplicated: boolean }> {
    const { agent, conversation } = request;
    const id = runIdOf(request);
    const maxRuns = conversation ? 1 : (request.concurrency?.maxRuns ?? 1);
    const added = await this.#options.store.add({
      id,
      lane: laneOf(request),
      maxRuns,
      request,
      files,
      createdAt: this.clock.now(),
    });
    this.#life?.scheduler?.wake(agent);
    return { runId: id, deduplicated: !added };
  }

  /** @internal Finds missing packages, and touches neither a platform nor a database. */
  async check(): Promise<void> {
    await this.#options.store.check();
    for (const agent of this.agents) if ('model' in agent) await checkModel(agent);
  }

  async #start(life: Life): Promise<void> {
    const stopping = life.stopping.signal;
    setMaxListeners(0, stopping);
    const steps = this.execution.lock();
    life.hold = this.#store.acquire({ guest: false });
    await life.hold.opened;
    await this.check();
    await this.#survey();
    life.storeOpen = true;
    for (const channel of this.#options.channels) {
      if (stopping.aborted) return;
      life.channels.push(channel);
      await channel.start(this).catch((error: unknown) => {
        // It has cleaned up after itself, or it belongs to another host.
        life.channels.pop();
        throw error;
      });
    }
    if (!stopping.aborted) life.scheduler = new Scheduler(this.agents, { ...this.#runtime, stopping, steps });
  }

  /** Finds the runs that would otherwise wait in silence. */
  async #survey(): Promise<void> {
    const { store, report } = this.#runtime;
    const strays = (await store.unfinished()).filter(({ agent }) => !this.agents.some(({ name }) => name === agent));
    if (strays.length > 0) {
      const list = strays.map(({ agent, count }) => `${count} of ${JSON.stringify(agent)}`).sort();
      const advice = 'They wait until an agent of that name is started.';
      report(
        new Error(`The store has unfinished runs of agents that this engine lacks: ${list.join(', ')}. ${advice}`),
      );
    }
    // Listing wakes the runs whose approvals are damaged.
    await this.approvals.list();
  }
}
