import { z } from 'zod';
import type { ChatChannel } from '../../../channel/chat-channel.js';
import { ValidationError } from '../../../core/errors.js';
import { checkOptions, idSchema } from '../../../core/options.js';
import { type Content, proseSchema } from '../../../core/outgoing.js';
import { expirySchema } from '../../../core/question.js';
import type { RunChannel } from '../../../core/run.js';
import { approveMessage, checkReachable, throughGate } from '../approvals/gate.js';
import { ask, checkUnchanged } from '../approvals/request.js';
import { collect, readContent } from '../replies/content.js';
import { Reply, replyAt } from '../replies/reply.js';
import type { Destination } from '../replies/send.js';
import type { Scope } from './scope.js';

const to = z.strictObject({ address: z.string().optional() });
const approveSchema = z.object({
  question: proseSchema.extend({
    options: z
      .array(z.strictObject({ id: idSchema, label: z.string(), detail: z.string().optional() }))
      .refine((options) => new Set(options.map(({ id }) => id)).size === options.length, 'expected distinct ids')
      .optional(),
    expiresInMs: expirySchema,
  }),
  to,
});

/** A channel as a run uses it. What a tainted run writes to another chat needs the owner's approval. */
export function runChannel(scope: Scope, channel: ChatChannel): RunChannel {
  const { attempt } = scope;
  const { request } = attempt.claim;
  const source = channel.name === request.channel ? request.address : undefined;

  function resolve(address = source ?? channel.defaultAddress): string {
    if (address !== undefined) return address;
    throw new ValidationError(`Channel "${channel.name}" has no defaultAddress. Pass an address.`);
  }

  async function deliver(method: string, position: string, message: Content, options: { address?: string } = {}) {
    checkOptions(method, z.object({ to }), { to: options }, ValidationError);
    const content = readContent(method, message);
    const wanted = { channel, address: resolve(options.address) };
    const replyIn = ({ address }: Destination) =>
      new Reply(scope, position, replyAt(scope, position, { channel: channel.name, address, ids: [] }));
    if (!attempt.isGated(channel.name, wanted.address)) return replyIn(wanted).showUnlessBegun(content);

    const whole = await collect(content);
    const work = scope.workUnderWay.map((mark) => mark.position);
    checkReachable(wanted);
    if (work.length > 0) return replyIn(wanted).owe(whole, work);
    const [approved, destination] = await approveMessage(scope, position, whole, wanted);
    return replyIn(destination).showUnlessBegun(approved);
  }

  return {
    emit: (message, to) => scope.send((position) => deliver('emit', position, message, to).then(() => {})),
    send: (message, to) => scope.send((position) => deliver('send', position, message, to)),

    approve: (question, to = {}) =>
      scope.ask(async (position) => {
        checkOptions('approve', approveSchema, { question, to }, ValidationError);
        const wanted = { channel, address: resolve(to.address) };
        const [{ title, body, options, expiresInMs }, destination] = attempt.isGated(channel.name, wanted.address)
          ? await throughGate(scope, position, question, wanted)
          : [question, wanted];
        const { decision, question: asked } = await ask(
          scope,
          position,
          { title, body, options, expiresInMs },
          { ...destination, kind: 'notice', isDefault: to.address === undefined },
        );
        if (decision.status !== 'approved') return { approved: false };
        checkUnchanged(asked, { title: question.title, body: question.body, options: question.options });
        return decision.option === undefined ? { approved: true } : { approved: true, option: decision.option };
      }),
  };
}
