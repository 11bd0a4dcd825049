import type { ChatChannel } from '../channel/chat-channel.js';
import { systemClock } from '../core/clock.js';
import { createReporter } from '../core/report.js';
import { Engine } from '../host/engine/engine.js';
import { OUTAGE_MS } from '../host/engine/options.js';
import { type App, assembleApp, loadServer } from '../host/http/app.js';
import { checkRateLimitNames, defaultStore } from '../host/http/options.js';
import { loadAiSdk } from '../host/model/ai-sdk.js';
import { allPeers } from '../host/peers.js';
import { loadMemory } from '../steps/execution/load-memory.js';
import { acceptAttachments } from '../steps/optional/accept-attachments.js';
import { followThreads } from '../steps/optional/follow-threads.js';
import { includeQuotes } from '../steps/optional/include-quotes.js';
import { privateTools } from '../steps/optional/private-tools.js';
import { DELAYED, FAILED, replyOnFailure } from '../steps/optional/reply-on-failure.js';
import { REFUSED, replyOnRefusal, UNREADABLE } from '../steps/optional/reply-on-refusal.js';
import { retryRateLimit } from '../steps/optional/retry-rate-limit.js';
import { showTyping } from '../steps/optional/show-typing.js';
import { skipBots } from '../steps/optional/skip-bots.js';
import { splitText } from '../steps/optional/split-text.js';
import { steer } from '../steps/optional/steer.js';
import { stopOnRequest } from '../steps/optional/stop-on-request.js';
import { toAgent } from './agents.js';
import { ownerPageUrl, refuseGuardedTools } from './approvals.js';
import { createBotChannel } from './channel.js';
import { type BotAgent, type BotOptions, checkBotOptions } from './options.js';
import { createStoreState } from './state.js';

export type { BotAgent, BotOptions };

/** Within the 30 s that a container is commonly given before it is killed. */
const STOP_TIMEOUT_MS = 25_000;
const HISTORY = { most: 80, cutBackTo: 40 };

export interface Bot extends App, Pick<ChatChannel, 'intake' | 'outbound'>, Pick<Engine, 'execution'> {
  readonly channel: ChatChannel;
}

/** A channel, an engine and a store, with the steps that most bots want. */
export function createBot(options: BotOptions): Bot {
  checkBotOptions(options);
  const {
    adapters,
    allowMessage,
    agent,
    agents: several,
    state,
    http,
    texts = {},
    channel: given,
    ...engineOptions
  } = options;
  const { store = defaultStore(), clock = systemClock, conversations, onError } = engineOptions;
  const { failed = FAILED, delayed = DELAYED, unfinished, refused, unreadable, stopped, ...approvalTexts } = texts;

  const ownerPage = ({ approvalId }: { approvalId: string }): string => ownerPageUrl(approvalId, app.url);
  const approvalUrl = given?.approvalUrl ?? (http?.ownerToken ? ownerPage : undefined);
  const channel = createBotChannel(adapters, state ?? createStoreState(store, clock), {
    ...given,
    allowMessage,
    approvalUrl,
    texts: approvalTexts,
    outageMs: given?.outageMs ?? engineOptions.outageMs ?? OUTAGE_MS,
    onError: given?.onError ?? onError,
  });
  checkRateLimitNames('createBot', http, [channel]);
  const canAskOwner = Boolean(approvalUrl ?? channel.hasApprovers);
  const agents = (several ?? [agent as BotAgent]).map((one) => toAgent(one, channel));
  const engine = new Engine({
    ...engineOptions,
    stopTimeoutMs: engineOptions.stopTimeoutMs ?? STOP_TIMEOUT_MS,
    store,
    agents,
    channels: [channel],
    conversations: {
      ...conversations,
      authorize: conversations?.authorize ?? (() => true),
      maxMessages: conversations?.maxMessages ?? HISTORY.most,
    },
  });

  const { intake, outbound } = channel;
  const { execution } = engine;
  intake.before('skipSelf', skipBots());
  intake.after('allowMessage', replyOnRefusal(refused ?? REFUSED, { unreadable: unreadable ?? refused ?? UNREADABLE }));
  intake.before('checkText', followThreads());
  intake.before('checkText', includeQuotes());
  intake.before('checkText', stopOnRequest({ text: stopped }));
  intake.after('checkText', acceptAttachments()).remove('checkText');
  // These three come first, so that they also cover the steps that users add.
  execution.use(privateTools());
  execution.use(replyOnFailure(failed, { delayed, unfinished }));
  execution.use(steer());
  execution.before('loadMemory', showTyping());
  const cutBackTo = conversations?.maxMessages === undefined ? HISTORY.cutBackTo : undefined;
  execution.replace('loadMemory', loadMemory({ cutBackTo, byThread: true, noteWaiting: canAskOwner }));
  outbound.before('render', splitText());
  outbound.before('render', retryRateLimit({ maxWaitMs: 3000 }));

  async function checkFirst(): Promise<void> {
    const hasModel = agents.some((agent) => 'model' in agent);
    await allPeers('This bot', [store.check(), hasModel && loadAiSdk(), http && loadServer()]);
    if (!canAskOwner) refuseGuardedTools(agents, channel.untrusted);
  }
  const app = assembleApp({ engine, channels: [channel], http, onError, checkFirst });
  const startApp = app.start;
  async function start(): Promise<void> {
    await startApp();
    if (http || !adapters.every((adapter) => adapter.inputEnded)) return;
    // No message can arrive after that, and the engine's timer would keep the process alive.
    Promise.all(adapters.map(async (adapter) => adapter.inputEnded?.()))
      .then(() => engine.idle())
      .then(app.stop)
      .catch(createReporter(onError));
  }
  return Object.assign(app, { start, channel, intake, execution, outbound });
}
