export { type ChatChannel, chatChannel } from './channel/chat-channel.js';
export type { WebhookInput } from './channel/inbound/webhook.js';
export { type ChatAdapter, type ChatIngress, createChatIngressAdapter } from './channel/ingress.js';
export type { ChatChannelOptions } from './channel/options.js';
export type { ChatTarget } from './core/address.js';
export type { Clock } from './core/clock.js';
export {
  CHAT_BODY_LIMIT_BYTES,
  CHAT_CHANNEL_NAME,
  CHAT_STOP_TIMEOUT_ERROR_CODE,
  CHAT_STOP_TIMEOUT_MS,
  CHAT_TEXT_MAX_CHARS,
  CHAT_TIMEOUT_MS,
  CHAT_WEBHOOK_TIMEOUT_MS,
  DEFAULT_CHAT_EVENTS,
} from './core/constants.js';
export type {
  CancelRequest,
  CancelResult,
  ChannelHost,
  ConversationTarget,
  DecisionRequest,
  RunRequest,
  StoredRun,
} from './core/host.js';
export type { ThreadMessage } from './core/messages.js';
export type { Button, ChannelMessage, Content, Extras, OutgoingFile, Prose, Receipt } from './core/outgoing.js';
export type { ChatPlatformPost, ChatPlatformSend, IChatPlatform } from './core/platform.js';
export type { ExecutionState, RunChannel, RunContext, Turn } from './core/run.js';
export { type ChannelSubscription, type ChatSubscriptionOptions, chat } from './core/subscriptions.js';
export { compose, when } from './pipeline/compose.js';
export type { WaitingRequest } from './pipeline/execution-context.js';
export type { IntakeOutcome, IntakeState } from './pipeline/intake-context.js';
export type { OutboundState } from './pipeline/outbound-context.js';
export { Stack } from './pipeline/stack.js';
export type { ChannelChat } from './platforms/patches.js';
export type { AdapterProfile, Draft, ServeContext } from './platforms/profile.js';
export { loadMemory } from './steps/execution/load-memory.js';
export { remember } from './steps/execution/remember.js';
export { respond } from './steps/execution/respond.js';
export { allowMessage, type MessagePredicate } from './steps/intake/allow-message.js';
export { decideApproval } from './steps/intake/decide-approval.js';
export { type DispatchOptions, dispatchWithRetry } from './steps/intake/dispatch-with-retry.js';
export { type InvokerResolver, resolveInvoker } from './steps/intake/resolve-invoker.js';
export { skipSelf } from './steps/intake/skip-self.js';
export { validateIds } from './steps/intake/validate-ids.js';
export { type AttachmentFile, acceptAttachments } from './steps/optional/accept-attachments.js';
export { followThreads } from './steps/optional/follow-threads.js';
export { includeQuotes } from './steps/optional/include-quotes.js';
export { loadThread } from './steps/optional/load-thread.js';
export { logger } from './steps/optional/logger.js';
export { mergeBursts } from './steps/optional/merge-bursts.js';
export { privateTools } from './steps/optional/private-tools.js';
export { replyOnFailure } from './steps/optional/reply-on-failure.js';
export { replyOnRefusal } from './steps/optional/reply-on-refusal.js';
export { resetOnRequest } from './steps/optional/reset-on-request.js';
export { retryRateLimit } from './steps/optional/retry-rate-limit.js';
export { showProgress } from './steps/optional/show-progress.js';
export { showTyping } from './steps/optional/show-typing.js';
export { skipBots } from './steps/optional/skip-bots.js';
export { splitText } from './steps/optional/split-text.js';
export { steer } from './steps/optional/steer.js';
export { stopOnRequest } from './steps/optional/stop-on-request.js';
export { summarizeHistory } from './steps/optional/summarize-history.js';
export { transcribeVoice } from './steps/optional/transcribe-voice.js';
export { online } from './steps/outbound/online.js';
export { postWithTimeout } from './steps/outbound/post-with-timeout.js';
export { prepare } from './steps/outbound/prepare.js';
export { render } from './steps/outbound/render.js';
export * from './steps/public.js';
