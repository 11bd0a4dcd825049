import { MockLanguageModelV3 } from 'ai/test';
import type { Order } from '../support-bot/shop.js';

type Prompt = Parameters<MockLanguageModelV3['doGenerate']>[0]['prompt'];
type ToolCall = [name: string, input: object];

/** No language model: a few fixed rules in the place of one, so that the demo needs no key and no network. */
export function createScriptedModel() {
  return new MockLanguageModelV3({
    modelId: 'scripted',
    async doGenerate({ prompt }) {
      const move = nextMove(prompt);
      const toolCallId = `call-${prompt.length}`;
      return {
        content:
          typeof move === 'string'
            ? [{ type: 'text', text: move }]
            : [{ type: 'tool-call', toolCallId, toolName: move[0], input: JSON.stringify(move[1]) }],
        finishReason: { unified: typeof move === 'string' ? 'stop' : 'tool-calls', raw: undefined },
        usage: { inputTokens: {}, outputTokens: {} } as never,
        warnings: [],
      };
    },
  });
}

/** Like a model, it knows only the prompt. So what it remembers comes from the conversation's memory. */
function nextMove(prompt: Prompt): ToolCall | string {
  const said = prompt.flatMap(({ role, content }) => (role === 'user' ? content.map(textOf) : []));
  const text = said.at(-1) ?? '';
  const wantsRefund = /refund/i.test(text);
  const orderId = (wantsRefund ? said.join(' ') : text).match(/\b\d{4}\b/g)?.at(-1);
  const last = lastToolResult(prompt);

  if (!orderId) return 'I am a scripted demo. Ask me about order 1042 or 1043, or for a refund.';
  if (!last) return ['findOrder', { orderId }];
  if (last.value === 'refunded') return `I have refunded order ${orderId}.`;
  if (typeof last.value === 'string') return last.value;

  const { item, status, paidEuros } = last.value as Order;
  if (wantsRefund) return ['refund', { orderId, euros: paidEuros, reason: text }];
  return `Order ${orderId} (${item}, ${paidEuros} euros) is ${status}.`;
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
