import { setTimeout } from 'node:timers/promises';

export const PARTS = 10;

/** Takes 5 s, within grammY's limit for a webhook. Two parts fill Bolt's stream buffer. */
export async function* streamedAnswer() {
  for (let part = 1; part <= PARTS; part++) {
    yield `Part${part} ${'and so on '.repeat(14)}\n\n`;
    await setTimeout(500);
  }
}

/** How much of the answer a message holds. */
export const partsIn = (message: string) => new Set(message.match(/Part\d+/g)).size;
