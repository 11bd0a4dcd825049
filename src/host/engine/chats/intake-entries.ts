import type { IntakeEntry } from '../../../core/host.js';
import { lookupKey } from '../../stores/encoding.js';
import { tagOf, toColumn } from '../../stores/people.js';
import type { Runless } from '../../stores/runless.js';
import { toVisible, unlessEmpty } from '../replies/content.js';

/** The row for a message that intake dealt with by itself, or for what a step sent because of it. */
export function toRunless({ key, channel, address, incoming, payload, sent }: IntakeEntry): Runless {
  const { adapter, event, message, interaction } = incoming;
  const { text, forwarded, author } = payload.message;
  const authorId = message.author.userId;
  // A send may repeat the message, so it too goes with the sender, and with whoever wrote a forward.
  const people = [authorId, (forwarded ?? incoming.forwarded)?.author?.id];
  const owners = toColumn(people.flatMap((id) => (id === undefined ? [] : tagOf({ adapter, authorId: id }))));
  if (sent) {
    const target = { channel, address: sent.address };
    return { position: sent.key, owners, post: lookupKey(sent.shown.postId), target, shown: toVisible(sent.shown) };
  }
  const person = {
    name: author.name,
    messageId: message.id,
    files: unlessEmpty(message.attachments)?.map(({ name, mimeType, size }) => ({ name, mimeType, size })),
    interaction: interaction?.type === 'edit' ? undefined : interaction,
  };
  return {
    position: key,
    owners,
    target: { channel, address, directWith: event === 'direct' ? authorId : undefined },
    shown: { text: [text, forwarded?.text].filter(Boolean).join('\n\n'), person },
  };
}
