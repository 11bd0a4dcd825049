import { checkOptions, functionSchema } from '../../core/options.js';
import { APPROVAL_BUTTON } from '../../core/outgoing.js';
import type { IntakeContext, IntakeMiddleware } from '../../pipeline/intake-context.js';
import type { MessagePredicate } from './allow-message.js';

/** Takes the clicks on an approval's buttons, which reach no agent. Only an approver's counts. */
export function decideApproval(approvers: MessagePredicate): IntakeMiddleware {
  checkOptions('decideApproval', functionSchema, approvers);

  return async function decideApproval(ctx, next) {
    const { interaction } = ctx.incoming;
    if (interaction?.type !== 'action' || !interaction.id.startsWith(APPROVAL_BUTTON)) return next();
    if (!(await approvers(ctx.incoming))) {
      ctx.outcome = { status: 'skipped', reason: 'not an approver' };
      return;
    }
    await passClick(ctx, interaction);
  };
}

/** Gives the host a click on one of its own buttons. */
export async function passClick(ctx: IntakeContext, button: { id: string; messageId?: string }): Promise<void> {
  const { adapter, channelId } = ctx.incoming;
  const { id: buttonId, messageId = '' } = button;
  const click = { channel: ctx.channel.name, adapter, channelId, messageId, buttonId, by: ctx.payload.message.author };
  ctx.outcome = { status: 'skipped', reason: (await ctx.host.decide?.(click)) ? 'decided' : 'nothing to decide' };
}
