import { type ApprovalTexts, pickNoticeTexts } from '../core/approval-texts.js';
import type { StepChannel } from '../core/channel.js';
import { CHAT_CHANNEL_NAME, CHAT_WEBHOOK_TIMEOUT_MS } from '../core/constants.js';
import { InvalidAgentDefinitionError, notSent } from '../core/errors.js';
import type { ChannelHost } from '../core/host.js';
import type { ChatPayload } from '../core/messages.js';
import type { Button } from '../core/outgoing.js';
import { createReporter } from '../core/report.js';
import { type ChannelSubscription, type ChatSubscriptionOptions, subscribe } from '../core/subscriptions.js';
import type { IntakeContext } from '../pipeline/intake-context.js';
import { composeIntake } from '../pipeline/intake-rules.js';
import type { OutboundContext } from '../pipeline/outbound-context.js';
import { composeOutbound } from '../pipeline/outbound-rules.js';
import { Stack } from '../pipeline/stack.js';
import { allowMessage } from '../steps/intake/allow-message.js';
import { checkText } from '../steps/intake/check-text.js';
import { decideApproval } from '../steps/intake/decide-approval.js';
import { dispatchWithRetry } from '../steps/intake/dispatch-with-retry.js';
import { resolveInvoker } from '../steps/intake/resolve-invoker.js';
import { skipSelf } from '../steps/intake/skip-self.js';
import { validateIds } from '../steps/intake/validate-ids.js';
import { online } from '../steps/outbound/online.js';
import { postWithTimeout } from '../steps/outbound/post-with-timeout.js';
import { prepare } from '../steps/outbound/prepare.js';
import { render } from '../steps/outbound/render.js';
import { AddressBook } from './address-book.js';
import { createHandOver } from './inbound/hand-over.js';
import { createIntake } from './inbound/intake.js';
import { createServing } from './inbound/serve.js';
import { createWebhook, type WebhookInput } from './inbound/webhook.js';
import { Lifecycle } from './lifecycle.js';
import { type ChatChannelOptions, checkChannelOptions, wrongOption } from './options.js';
import type { ChatActions } from './outbound/chat-actions.js';
import { Drafts } from './outbound/drafts.js';
import { createOutbound, type Send } from './outbound/outbound.js';
import { createSenders, type Senders } from './senders.js';
import type { Settings } from './settings.js';
import { postingAsTenant } from './tenants.js';

type IntakeStep = 'skipSelf' | 'validateIds' | 'allowMessage' | 'checkText' | 'resolveInvoker' | 'dispatchWithRetry';
type OutboundStep = 'render' | 'prepare' | 'online' | 'postWithTimeout';

export interface ChatChannel extends StepChannel {
  /** The steps that every incoming message passes through. */
  readonly intake: Stack<IntakeContext, IntakeStep>;
  /** The steps that every send passes through. */
  readonly outbound: Stack<OutboundContext, OutboundStep>;
  /** A subscription, for an agent's `channels`. */
  on(options?: ChatSubscriptionOptions): ChannelSubscription<ChatPayload>;
  /** Like `out`, with a receipt. Pass that as a later message's `replaces` to edit this one. */
  send: Send;
  /** @internal */
  readonly texts?: ApprovalTexts;
  /** @internal */
  readonly approvalUrl?: ChatChannelOptions['approvalUrl'];
  /** @internal */
  readonly privateNotices?: boolean;
  /** @internal */
  readonly senders: Senders;
  /** @internal None unless the channel is started. */
  actionsAt(address: string): ChatActions | undefined;
  /** @internal Whether one message in that chat can hold this question and its buttons. */
  takesButtons(address: string, text: string, buttons: Button[]): boolean;
  start(host: ChannelHost): Promise<void>;
  /** Waits for the messages and sends in flight, then disconnects. */
  stop(): Promise<void>;
  /** Answers a webhook. Present only with `webhooks`. */
  in?(input: WebhookInput): Promise<Response>;
}

const ownedChats = new WeakSet<object>();
const channels = new WeakSet<object>();

export function isChatChannel(value: unknown): value is ChatChannel {
  return channels.has(value as object);
}

/** Connects a Chat's adapters to agents, through two stacks of steps. */
export function chatChannel(options: ChatChannelOptions): ChatChannel {
  const links = checkChannelOptions(options);
  const { chat, account, groupMemory, platform, approvalUrl, texts, timeoutMs, connect, disconnect } = options;
  const { name = CHAT_CHANNEL_NAME, webhookTimeoutMs: holdMs = CHAT_WEBHOOK_TIMEOUT_MS } = options;
  const addresses = new AddressBook(links, options);
  if (ownedChats.has(chat) || [...links.values()].some((link) => link.handOver)) {
    throw wrongOption('"chat" or one of its adapters belongs to another channel. Give each channel its own.');
  }

  const intake = new Stack<IntakeContext, IntakeStep>('intake', [
    ['skipSelf', skipSelf()],
    ['validateIds', validateIds()],
    ['allowMessage', allowMessage(options.allowMessage)],
    ['checkText', checkText()],
    ['resolveInvoker', resolveInvoker(options.resolveInvoker)],
    ['dispatchWithRetry', dispatchWithRetry({ account, groupMemory, platform })],
  ]);
  if (options.approvers) intake.before('allowMessage', decideApproval(options.approvers));
  const outbound = new Stack<OutboundContext, OutboundStep>('outbound', [
    ['render', render({ approvalUrl, texts: pickNoticeTexts(texts) })],
    ['prepare', prepare(postingAsTenant(platform, links))],
    ['online', online(platform)],
    ['postWithTimeout', postWithTimeout({ timeoutMs })],
  ]);

  const report = createReporter(options.onError);
  const channel: ChatChannel = {
    name,
    untrusted: options.untrusted ?? true,
    hasApprovers: options.approvers !== undefined,
    defaultAddress: addresses.defaultAddress,
    texts,
    approvalUrl,
    privateNotices: options.privateNotices,
    senders: createSenders(options, addresses, report),
    intake,
    outbound,
    on(subscription) {
      const adapter = subscription?.adapter;
      if (adapter !== undefined && !links.has(adapter)) {
        throw new InvalidAgentDefinitionError(`on: "adapter" is not one of: ${[...links.keys()].join(', ')}.`);
      }
      return subscribe(name, subscription);
    },
    to: (target) => addresses.to(target),
    start: (host) => lifecycle.start(host),
    stop: () => lifecycle.stop(),
    send: (...send) => lifecycle.started?.send(...send) ?? Promise.reject(notSent(`Channel "${name}" is not started`)),
    out: (...send) => channel.send(...send).then(() => {}),
    actionsAt: (address) => lifecycle.started?.actionsAt(address),
    takesButtons: (address, body, buttons) =>
      new Drafts(addresses.lookUp(address).link, settings.options).takesQuestion(body, buttons),
  };

  const settings: Settings = { channel, options: { ...options }, addresses, report, holdMs };
  const lifecycle = new Lifecycle({
    name,
    chat,
    connect,
    disconnect,
    report,
    links: [...links.values()],
    open(session) {
      const take = createIntake(session, composeIntake(intake.lock('channel')), settings);
      const { contextFor, sendInAnswer } = createServing(session, take, settings);
      const sending = createOutbound(session, composeOutbound(outbound.lock('channel')), settings, sendInAnswer);
      return { ...sending, clock: session.clock, intake: take, contextFor };
    },
    close() {
      intake.unlock();
      outbound.unlock();
    },
  });

  for (const link of links.values()) link.handOver = createHandOver(link, () => lifecycle.receiving?.intake, settings);
  if (options.webhooks?.length) channel.in = createWebhook(settings, () => lifecycle.started);
  ownedChats.add(chat);
  channels.add(channel);
  return channel;
}
