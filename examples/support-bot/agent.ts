import type { LanguageModel } from 'ai';
import { defineTool, type RunContext } from 'chatlane/engine';
import { z } from 'zod';
import type { Shop } from './shop.js';

export function createSupportAgent(model: LanguageModel, { orders }: Shop) {
  const findOrder = defineTool({
    description: 'Look up an order by its number.',
    inputSchema: z.object({ orderId: z.string() }),
    repeatable: true,
    execute: ({ orderId }) => orders.get(orderId) ?? 'There is no such order.',
  });

  const refund = defineTool({
    description: 'Pay money back for an order.',
    inputSchema: z.object({ orderId: z.string(), euros: z.number().positive(), reason: z.string() }),
    // A customer can talk the model into anything, so each call waits for the owner.
    trust: { guardWhenTainted: true },
    execute({ orderId, euros }) {
      const order = orders.get(orderId);
      if (!order) return 'There is no such order.';
      if (order.refundedEuros + euros > order.paidEuros) return 'That is more than is left to refund.';
      order.refundedEuros += euros;
      return 'refunded';
    },
  });

  // WhatsApp refuses a reminder that is due more than 24 hours after the customer's last message.
  // Its run then fails, or WhatsApp says later that it was not delivered. Either way `onError` is told.
  const remind = defineTool({
    description: 'Come back to this chat at a time, with a note for yourself.',
    inputSchema: z.object({ at: z.iso.datetime({ offset: true }), note: z.string() }),
    repeatable: true,
    execute: ({ at, note }, { context }) => context.schedule({ at: new Date(at), text: note }),
  });

  const listReminders = defineTool({
    description: "List the customer's reminders.",
    inputSchema: z.object({}),
    repeatable: true,
    execute: (_, { context }) => context.reminders(),
  });

  const cancelReminder = defineTool({
    description: 'Cancel a reminder from that list.',
    inputSchema: z.object({ runId: z.string() }),
    repeatable: true,
    execute: ({ runId }, { context }) => context.unschedule(runId).then(() => 'cancelled'),
  });

  const handOver = defineTool({
    description: 'Hand the chat over to a person, if the customer asks for one or you cannot help.',
    inputSchema: z.object({ reason: z.string() }),
    repeatable: true,
    execute: ({ reason }, { context }) => context.handOver(reason).then(() => 'Staff will answer from now on.'),
  });

  return {
    name: 'support',
    model,
    instructions: ({ meta }: RunContext) =>
      `You help the customers of a tea shop, in ${meta.language === 'de' ? 'German' : 'English'}. It is ${new Date().toISOString()}.
Look an order up before you speak of it or refund it. On WhatsApp, a reminder arrives only within 24 hours.`,
    tools: { findOrder, refund, remind, listReminders, cancelReminder, handOver },
  };
}
