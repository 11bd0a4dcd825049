import { z } from 'zod';
import { decodeAddress, encodeAddress } from '../../core/address.js';
import type { StepChannel } from '../../core/channel.js';
import { ValidationError } from '../../core/errors.js';
import { checkOptions, countSchema, idSchema } from '../../core/options.js';
import { paragraphs, proseSchema } from '../../core/outgoing.js';
import type { RunChannel } from '../../core/run.js';
import { ask, askLeave, checkUnchanged } from './ask.js';
import type { Scope } from './scope.js';
import { type Destination, sendByPosition } from './send.js';

const YEAR_MS = 365 * 24 * 60 * 60 * 1000;
const to = z.strictObject({ address: z.string().optional() });
const emitSchema = z.object({ message: proseSchema.extend({ slot: z.string().optional() }), to });
const approveSchema = z.object({
  question: proseSchema.extend({
    options: z
      .array(z.strictObject({ id: idSchema, label: z.string(), detail: z.string().optional() }))
      .refine((options) => new Set(options.map(({ id }) => id)).size === options.length, 'expected distinct ids')
      .optional(),
    expiresInMs: countSchema.max(YEAR_MS).optional(),
  }),
  to,
});

export function runChannel(scope: Scope, channel: StepChannel): RunChannel {
  const { attempt } = scope;
  const { request } = attempt.claim;
  const source = channel.name === request.channel ? request.address : undefined;

  /** A tainted run writes freely only to its source chat and the default address. */
  async function throughGate<Content extends object>(
    key: string,
    content: Content,
    address = source ?? channel.defaultAddress,
  ): Promise<[Content, Destination]> {
    if (address === undefined)
      throw new ValidationError(`Channel "${channel.name}" has no defaultAddress. Pass an address.`);
    if (attempt.taint.length === 0 || address === source || address === channel.defaultAddress)
      return [content, { channel, address }];

    const wanted = { channel: channel.name, to: decodeAddress(address, Infinity), ...content };
    // A chat that the channel cannot reach is refused before the owner is troubled.
    channel.to(wanted.to);
    const approved = (await askLeave(scope, key, {
      title: 'Approval needed',
      body: `Agent "${request.agent}" wants to write to another chat.`,
      arguments: JSON.parse(JSON.stringify(wanted)),
    })) as unknown as typeof wanted;
    checkUnchanged(approved.channel, channel.name);
    // What goes out is what the owner saw, even if the replay came up with other words.
    return [approved, { channel, address: encodeAddress(approved.to, Infinity) }];
  }

  return {
    emit: (message, to = {}) =>
      scope.start(async (key) => {
        checkOptions('emit', emitSchema, { message, to }, ValidationError);
        const [prose, destination] = await throughGate(key, message, to.address);
        const { title, body } = await sendByPosition(scope, key, prose, destination);
        if (destination.address === source) scope.said(paragraphs(title, body));
      }),

    approve: (question, to = {}) =>
      scope.start(async (key) => {
        checkOptions('approve', approveSchema, { question, to }, ValidationError);
        const [{ title, body, options, expiresInMs }, destination] = await throughGate(key, question, to.address);
        const { decision, question: asked } = await ask(scope, key, { title, body, options, expiresInMs }, destination);
        if (decision.status !== 'approved') return { approved: false };
        checkUnchanged(asked, { title: question.title, body: question.body, options: question.options });
        return decision.option === undefined ? { approved: true } : { approved: true, option: decision.option };
      }),
  };
}
