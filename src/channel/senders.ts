import { Message } from 'chat';
import { requestError } from '../core/errors.js';
import type { RunRequest } from '../core/host.js';
import { isId } from '../core/ids.js';
import type { ChatIncoming } from '../core/messages.js';
import type { AddressBook } from './address-book.js';
import type { ChatChannelOptions } from './options.js';

/** What `allowMessage` and `approvers` say now of a run that was stored earlier. */
export interface Senders {
  /** Whether its person may still use the bot. */
  isAllowed(request: RunRequest): Promise<boolean>;
  /** Whether an approver may read its chat: a group, or an approver's direct chat. */
  reachesApprover(request: RunRequest): Promise<boolean>;
}

export function createSenders(
  options: Pick<ChatChannelOptions, 'allowMessage' | 'approvers'>,
  addresses: AddressBook,
  report: (error: Error) => void,
): Senders {
  /** A throw counts as no. */
  async function ask(name: keyof typeof options, question: () => boolean | Promise<boolean>): Promise<boolean> {
    try {
      return Boolean(await question());
    } catch (cause) {
      const problem = `"${name}" threw on a stored message, which counts as no. Such a message has no "raw".`;
      report(requestError(problem, { cause }));
      return false;
    }
  }

  const { allowMessage, approvers } = options;
  return {
    // A trigger that is about nobody is the owner's own.
    isAllowed: (request) => ask('allowMessage', () => !hasPerson(request) || allowMessage(rebuild(request))),
    reachesApprover: (request) =>
      ask('approvers', () => {
        if (!approvers) return false;
        const { adapter, threadId, event } = request.input;
        // The adapter knows best: a trigger's event is `direct` in any chat that has had no run.
        const isDirect = addresses.link(adapter).adapter.isDM?.(threadId) ?? event === 'direct';
        return !isDirect || (hasPerson(request) && approvers(rebuild(request)));
      }),
  };
}

/** A trigger's author is a placeholder, but in a direct chat it is about that chat's person. */
const personOf = ({ about, input }: RunRequest): { id: string; name?: string } => about ?? input.message.author;
const hasPerson = (request: RunRequest) => isId(personOf(request).id);

function rebuild(request: RunRequest): ChatIncoming {
  const { adapter, threadId, channelId, event, interaction, message: stored } = request.input;
  const { id, text, sentAt, replyTo, forwarded } = stored;
  const { id: userId, name: fullName = '' } = personOf(request);
  const message = new Message({
    id,
    threadId,
    text,
    formatted: { type: 'root', children: [{ type: 'paragraph', children: [{ type: 'text', value: text }] }] },
    raw: undefined,
    // The stored name is one that people choose freely, so it must not pass for a handle.
    author: { userId, fullName, userName: '', isBot: false, isMe: false },
    metadata: { dateSent: new Date(sentAt ?? 0), edited: interaction?.type === 'edit' },
    attachments: [],
    isMention: event === 'mention',
  });
  return { adapter, threadId, channelId, event, message, interaction, replyTo, forwarded };
}
