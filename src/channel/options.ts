import type { Chat } from 'chat';
import { z } from 'zod';
import { ADDRESS_MAX_CHARS, type ChatTarget } from '../core/address.js';
import { type ApprovalTexts, approvalTextsSchema } from '../core/approval-texts.js';
import type { Clock } from '../core/clock.js';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { checkOptions, functionSchema, idSchema, nameSchema, timeoutSchema, withMethods } from '../core/options.js';
import { type IChatPlatform, platformSchema } from '../core/platform.js';
import type { ErrorHandler } from '../core/report.js';
import type { MessagePredicate } from '../steps/intake/allow-message.js';
import type { InvokerResolver } from '../steps/intake/resolve-invoker.js';
import type { ApprovalUrl } from '../steps/outbound/notice.js';
import { type ChatIngress, linkOf } from './ingress.js';
import type { Link } from './link.js';

export interface ChatChannelOptions {
  /** The channel owns it alone, and initializes and shuts it down. */
  chat: Pick<Chat, 'initialize' | 'shutdown' | 'getAdapter' | 'getUserName'>;
  /** Each from `createChatIngressAdapter`, and registered with `chat` under its name. */
  adapters: readonly ChatIngress[];
  /** Whether a message may start runs at all. */
  allowMessage: MessagePredicate;
  /** On whose behalf the runs act. */
  resolveInvoker?: InvokerResolver;
  /** Default `chat`. It has 1 to 64 letters, digits, `_` or `-`. */
  name?: string;
  /** The adapters that `in` serves. Without any, the channel has no `in`. */
  webhooks?: readonly string[];
  /** The webhook adapters whose GET verification is passed through. */
  challenges?: readonly string[];
  /** Default true: every run is tainted. */
  untrusted?: boolean;
  /** The account in a conversation's identity. Default: the adapter's name. */
  account?: string;
  /** What shares one memory in a group. Default `channel`: all of its threads. */
  groupMemory?: 'channel' | 'thread';
  /** Where sends with no address go: an address, or the chat itself. Tainted runs may write here unasked. */
  defaultAddress?: string | ChatTarget;
  /** Called on start, after the Chat has initialized. It must settle once `signal` aborts. */
  connect?: (context: { signal: AbortSignal; clock: Clock }) => unknown;
  /** Called on stop, once the messages and sends in flight have ended. */
  disconnect?: () => unknown;
  /** Who may decide approvals in the chat. With it, a notice has buttons, and shows who asks for what. */
  approvers?: MessagePredicate;
  /** Needed to send an approval that has no buttons. */
  approvalUrl?: ApprovalUrl;
  /**
   * Posts a notice only where someone who can decide reads it: at `defaultAddress`, or else with `approvers` in a group
   * or an approver's direct chat. Otherwise `onError` gets its link. By default this holds for all but `approve()`.
   */
  privateNotices?: boolean;
  /** Replaces the words of an approval in this channel's chats. */
  texts?: ApprovalTexts;
  /** No platform history is fetched. */
  history?: 0;
  /** How long one send may take. Default 30 s. */
  timeoutMs?: number;
  /** How long a webhook's answer waits for its messages. Default 30 s. */
  webhookTimeoutMs?: number;
  /** How long a message that nothing redelivers is held and tried again, if it cannot be stored. Default 0. */
  outageMs?: number;
  /** The largest webhook body that is read. Default 1 MiB. */
  bodyLimitBytes?: number;
  /** Default 255. */
  addressMaxChars?: number;
  /** Default true: on known platforms a reply is escaped, so that it pings nobody. */
  escapeText?: boolean;
  /** Keeps each adapter's posts and edits within its profile's `rate`. Default false. */
  pace?: boolean;
  /** Gets the failures that nobody awaits. Without it they are logged. */
  onError?: ErrorHandler;
  platform?: IChatPlatform;
}

const optionsSchema = z.strictObject({
  chat: withMethods('a Chat', 'initialize', 'shutdown', 'getAdapter'),
  adapters: z.array(withMethods('an adapter', 'handleWebhook')).min(1),
  allowMessage: functionSchema,
  resolveInvoker: functionSchema.optional(),
  name: nameSchema.optional(),
  webhooks: z.array(z.string()).optional(),
  challenges: z.array(z.string()).optional(),
  untrusted: z.boolean().optional(),
  account: idSchema.optional(),
  groupMemory: z.enum(['channel', 'thread']).optional(),
  defaultAddress: z.union([z.string(), z.strictObject({ adapter: idSchema, threadId: idSchema })]).optional(),
  connect: functionSchema.optional(),
  disconnect: functionSchema.optional(),
  approvers: functionSchema.optional(),
  approvalUrl: functionSchema.optional(),
  privateNotices: z.boolean().optional(),
  texts: approvalTextsSchema.optional(),
  history: z.literal(0, 'expected 0, since no platform history is fetched').optional(),
  timeoutMs: timeoutSchema.optional(),
  webhookTimeoutMs: timeoutSchema.optional(),
  outageMs: z.int().min(0).optional(),
  bodyLimitBytes: z.int().min(1).optional(),
  addressMaxChars: z.int().min(ADDRESS_MAX_CHARS).optional(),
  escapeText: z.boolean().optional(),
  pace: z.boolean().optional(),
  onError: functionSchema.optional(),
  platform: platformSchema.optional(),
});

export function wrongOption(problem: string): InvalidAgentDefinitionError {
  return new InvalidAgentDefinitionError(`chatChannel: ${problem}`);
}

/** Checks the options, and returns the adapters by name. */
export function checkChannelOptions(options: ChatChannelOptions): Map<string, Link> {
  checkOptions('chatChannel', optionsSchema, options);
  const links = new Map<string, Link>();
  for (const ingress of options.adapters) {
    const { name } = ingress;
    const link = linkOf(ingress);
    if (!link) {
      throw wrongOption(
        `adapter "${name}" is not wrapped. Pass createChatIngressAdapter(adapter) to both Chat and chatChannel.`,
      );
    }
    if (options.chat.getAdapter(name) !== ingress) {
      throw wrongOption(
        `adapter "${name}" is not registered with "chat". Give the Chat adapters: { [ingress.name]: ingress }.`,
      );
    }
    if (links.has(name)) throw wrongOption(`"adapters" lists "${name}" twice.`);
    links.set(name, link);
  }
  checkListed('webhooks', options.webhooks, 'adapters', [...links.keys()]);
  checkListed('challenges', options.challenges, 'webhooks', options.webhooks);
  return links;
}

function checkListed(option: string, names: readonly string[] = [], source: string, known: readonly string[] = []) {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw wrongOption(`"${option}" names "${unknown}", which is not among "${source}": ${known.join(', ') || 'none'}.`);
  }
}
