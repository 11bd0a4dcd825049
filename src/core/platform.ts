import { z } from 'zod';
import type { SignalLike } from './abort.js';
import type { ConversationTarget } from './host.js';
import type { ChatIncoming, ChatPayload } from './messages.js';

export type ChatPlatformSend = { adapter: string; threadId: string; text: string; key: string };
/** Posts one message. The signal aborts when the channel no longer waits for it. */
export type ChatPlatformPost = (signal: AbortSignal) => Promise<unknown>;

/** @internal The default post. Only it can edit what it posted, so only it gets a stream's updates. */
export type AdapterPost = ((signal?: SignalLike) => Promise<unknown>) & { isDefault: true };

/** What only a platform's own transport knows. A missing hook keeps the default. */
export interface IChatPlatform {
  /** False refuses the send. */
  online?(): boolean | Promise<boolean>;
  /** Returns the post for a plain, unescaped text. A throw reaches the sender unchanged. */
  prepare?(input: ChatPlatformSend): ChatPlatformPost | Promise<ChatPlatformPost>;
  /** The memory of a message, for an agent with `conversation`. `undefined` refuses that agent's run. */
  conversationTarget?(
    incoming: ChatIncoming,
    payload: ChatPayload,
  ): ConversationTarget | undefined | Promise<ConversationTarget | undefined>;
}

const HOOKS = ['online', 'prepare', 'conversationTarget'];

export const platformSchema = z.unknown().superRefine((platform, check) => {
  if (typeof platform !== 'object' || platform === null || Array.isArray(platform)) {
    return check.addIssue('expected an object');
  }
  const problem = (key: string, message: string) => check.addIssue({ code: 'custom', path: [key], message });
  for (const hook of HOOKS) {
    if (!['function', 'undefined'].includes(typeof Reflect.get(platform, hook))) problem(hook, 'expected a function');
  }
  // A class instance may keep state in fields of its own; on a plain object another key is a typo.
  if (![Object.prototype, null].includes(Object.getPrototypeOf(platform))) return;
  for (const key of Object.keys(platform)) {
    if (!HOOKS.includes(key)) problem(key, `no such hook. The hooks are: ${HOOKS.join(', ')}`);
  }
});
