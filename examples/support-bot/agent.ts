import type { LanguageModel } from 'ai';
import { defineTool } from 'chatlane/engine';
import { z } from 'zod';
import type { Orders } from './shop.js';

export function createSupportAgent(model: LanguageModel, orders: Orders) {
  const findOrder = defineTool({
    description: 'Look up an order by its number.',
    inputSchema: z.object({ orderId: z.string() }),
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

  return {
    name: 'support',
    model,
    instructions: 'You help the customers of a tea shop. Look an order up before you speak of it or refund it.',
    tools: { findOrder, refund },
  };
}
