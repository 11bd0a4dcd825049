import { deferMarkdown, PARSER, type ParsesMarkdown } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';
import { wrap } from '../wrap.js';
import { readError } from './errors.js';

export interface Inside extends ParsesMarkdown {
  sendSingleTextMessage(threadId: string, to: string, text: string): Promise<{ id: string }>;
  sendInteractiveMessage(threadId: string, to: string, interactive: object): Promise<{ id: string }>;
  graphApiRequest(path: string, body: object): Promise<unknown>;
  phoneNumberId: string;
  extractTextContent(message: Sent): string | null;
  handleInboundMessage(message: Sent, contact: unknown, numberId: string, ...rest: unknown[]): void;
}

type Sent = { type: string; interactive?: { type?: string } };
type Status = { id?: string; status?: string; errors?: { code?: number }[] };
type Value = { metadata?: { phone_number_id?: string }; messages?: Sent[]; statuses?: Status[] };
type Webhook = { entry?: { changes: { field: string; value: Value }[] }[] };
type Raw = { message?: { type: string } & Record<string, { id?: string; caption?: string } | undefined> };
type Location = { name?: string; address?: string; latitude?: number; longitude?: number };

/** Clicks, reactions and Meta's own notices come among the messages. */
const NOT_MESSAGES = new Set(['button', 'button_reply', 'list_reply', 'reaction', 'system', 'request_welcome']);

const isMessage = ({ type, interactive }: Sent) => !NOT_MESSAGES.has(interactive?.type ?? type);
const isOtherNumber = (id: string | undefined, { phoneNumberId }: Inside) =>
  Boolean(id && id !== String(phoneNumberId));
/** What a webhook says of this adapter's number. */
const ownValues = ({ entry = [] }: Webhook, adapter: Inside) =>
  entry
    .flatMap(({ changes }) => changes)
    .filter(({ field, value }) => field === 'messages' && !isOtherNumber(value.metadata?.phone_number_id, adapter))
    .map(({ value }) => value);

export const patches: Patches<Inside> = {
  testedVersion: '4.41.1',
  needs: `${PARSER} phoneNumberId handleInboundMessage() extractTextContent() decodeThreadId()
    sendSingleTextMessage() sendInteractiveMessage() graphApiRequest() logger`,
  // Meta's batches come to 3 MB.
  channel: { verifiesByGet: true, bodyLimitBytes: 3 * 2 ** 20 },

  apply(adapter) {
    deferMarkdown(adapter);
    // An account's numbers share one webhook, and it would answer them all from its own.
    wrap(adapter, 'handleInboundMessage', (handle) => (message, contact, numberId, ...rest) => {
      if (!isOtherNumber(numberId, adapter)) handle(message, contact, numberId, ...rest);
    });
    // It drops what it has no text for, such as a contact card. With an empty text, steps see it and refuse it.
    wrap(adapter, 'extractTextContent', (extract) => (message) => extract(message) ?? (isMessage(message) ? '' : null));
  },
  losesAnswers: true,
  readsPlainly: () => true,
  batches: true,
  countMessages: (webhook: Webhook, adapter) =>
    ownValues(webhook, adapter)
      .flatMap(({ messages }) => messages ?? [])
      .filter(isMessage).length,
  undelivered: (webhook: Webhook, adapter) =>
    ownValues(webhook, adapter)
      .flatMap(({ statuses }) => statuses ?? [])
      .filter(({ status }) => status === 'failed')
      .map(({ id, errors }) => ({ ...readError({ errorCode: errors?.[0]?.code }), messageId: id })),

  correct(message) {
    // It makes up a text such as `[Image]`, and drops a video's caption.
    const inbound = (message.raw as Raw | undefined)?.message;
    const media = inbound?.[inbound.type];
    if (media?.id) message.text = media.caption ?? '';
    if (!inbound?.location) return;
    // It makes a location a file that cannot be downloaded, and leaves the coordinates of a named one out of the text.
    const { name, address, latitude, longitude } = inbound.location as Location;
    message.text = `[Location: ${[name, address, `${latitude}, ${longitude}`].filter(Boolean).join(' - ')}]`;
    message.attachments = [];
  },
};
