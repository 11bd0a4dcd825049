import { simulateReadableStream } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import type { Order } from '../support-bot/shop.js';

export type Prompt = Parameters<MockLanguageModelV3['doGenerate']>[0]['prompt'];
/** A tool call, or the answer. */
export type Move = [name: string, input: object] | string;

const BREWING = `Let the water cool to **80 °C**, since boiling water makes green tea bitter.

1. Use *one teaspoon* for each cup.
2. Steep it for **two minutes**.`;

/** No language model: a few fixed rules in the place of one, so that the demo needs no key and no network. */
export function createScriptedModel(nextMove = supportMove) {
  return new MockLanguageModelV3({
    modelId: 'scripted',
    async doStream({ prompt }) {
      const move = nextMove(prompt);
      const isText = typeof move === 'string';
      const parts = isText
        ? move.split(/(?<= )/).map((delta) => ({ type: 'text-delta', id: 'text', delta }))
        : [
            {
              type: 'tool-call',
              toolCallId: `call-${prompt.length}`,
              toolName: move[0],
              input: JSON.stringify(move[1]),
            },
          ];
      const finishReason = { unified: isText ? 'stop' : 'tool-calls' };
      const chunks = [
        ...parts,
        { type: 'finish', finishReason, usage: { inputTokens: {}, outputTokens: {} } },
      ] as never[];
      // Only the long answer takes its time, as a real model's would.
      return {
        stream: simulateReadableStream({
          chunks,
          initialDelayInMs: null,
          chunkDelayInMs: move === BREWING ? 110 : null,
        }),
      };
    },
  });
}

/** Like a model, it knows only the prompt. So what it remembers comes from the conversation's memory. */
function supportMove(prompt: Prompt): Move {
  const said = textsOfUser(prompt);
  const text = said.at(-1) ?? '';
  const wantsRefund = /refund/i.test(text);
  const orderId = (wantsRefund ? said.join(' ') : text).match(/\b\d{4}\b/g)?.at(-1);
  const last = lastToolResult(prompt);

  if (/\b(brew|tea)\b/i.test(text)) return BREWING;
  if (!orderId) return 'I am a scripted demo. Ask me about order 1042 or 1043, for a refund, or how to brew tea.';
  if (!last) return ['findOrder', { orderId }];
  if (last.value === 'refunded') return `I have refunded order ${orderId}.`;
  if (typeof last.value === 'string') return last.value;

  const { item, status, paidEuros } = last.value as Order;
  if (wantsRefund) return ['refund', { orderId, euros: paidEuros, reason: text }];
  return `Order ${orderId} (${item}, ${paidEuros} euros) is ${status}.`;
}

export function textsOfUser(prompt: Prompt): string[] {
  return prompt.flatMap(({ role, content }) => (role === 'user' ? content.map(textOf) : []));
}

/** A group's message is JSON, with the speaker beside the text. */
function textOf(part: { type: string; text?: string }): string {
  try {
    return String(JSON.parse(part.text ?? '').text ?? part.text);
  } catch {
    return part.text ?? '';
  }
}

function lastToolResult(prompt: Prompt): { tool: string; value: unknown } | undefined {
  const message = prompt.at(-1);
  const part = message?.role === 'tool' ? message.content[0] : undefined;
  if (part?.type !== 'tool-result' || !('value' in part.output)) return undefined;
  return { tool: part.toolName, value: part.output.value };
}
