import type { Json } from './messages.js';
import type { ConversationMessage } from './run.js';

type Part = { [key: string]: Json };

const INTERRUPTED = { type: 'error-text', value: 'This call has no result. It may or may not have taken effect.' };

/**
 * Makes messages fit to store and to send: no blank block, no empty message, and one result for each tool call.
 * Providers refuse anything else, and would go on refusing for as long as it stayed in the history.
 */
export function repairMessages(messages: readonly ConversationMessage[]): ConversationMessage[] {
  return messages.flatMap((message, index): ConversationMessage[] => {
    // Tool results are added below, after the message that holds their calls.
    if (message.role === 'tool') return [];
    const { content } = message;
    if (typeof content === 'string') return content.trim() ? [{ ...message, content: wellFormed(content) }] : [];

    const parts = partsOf(message).flatMap(repairPart);
    if (parts.every(({ type }) => type === 'reasoning' || type === 'custom')) return [];
    const results = resultsFor(parts, resultsAfter(messages, index));
    return [
      { ...message, content: parts },
      ...(results.length > 0 ? [{ role: 'tool' as const, content: results }] : []),
    ];
  });
}

/**
 * Makes a finished turn fit to go in front of later ones. Its reasoning goes, since providers bind that to all that
 * came before it, and that changes. So does a call that the provider itself began and never finished.
 */
export function asHistory(messages: readonly ConversationMessage[]): ConversationMessage[] {
  const results = messages.flatMap(partsOf).filter(({ type }) => type === 'tool-result');
  const isKept = ({ type, providerExecuted, toolCallId }: Part) =>
    !/^(reasoning|tool-approval)/.test(type as string) &&
    !(type === 'tool-call' && providerExecuted && !results.some((result) => result.toolCallId === toolCallId));
  return repairMessages(withParts(messages, (parts) => parts.filter(isKept).map(withoutItemId)));
}

export function withoutReasoning(messages: readonly ConversationMessage[]): ConversationMessage[] {
  return withParts(messages, (parts) => parts.filter(({ type }) => type !== 'reasoning').map(withoutItemId));
}

export function hasReasoning(messages: readonly ConversationMessage[]): boolean {
  return messages.flatMap(partsOf).some(({ type }) => type === 'reasoning');
}

/** An answer with only its tool calls, for when its text was never sent. */
export function withoutText(messages: readonly ConversationMessage[]): ConversationMessage[] {
  return messages.map((message) =>
    message.role === 'assistant'
      ? { ...message, content: partsOf(message).filter(({ type }) => type !== 'text') }
      : message,
  );
}

/** The later half of a history's turns. */
export function laterHalf(history: readonly ConversationMessage[]): ConversationMessage[] {
  const starts = history.flatMap(({ role }, index) => (role === 'user' && index > 0 ? [index] : []));
  return history.slice(starts[starts.length >> 1] ?? history.length);
}

function partsOf({ content }: ConversationMessage): Part[] {
  return Array.isArray(content) ? content.filter(isObject) : [];
}

function withParts(messages: readonly ConversationMessage[], change: (parts: Part[]) => Part[]): ConversationMessage[] {
  return messages.map((message) =>
    typeof message.content === 'string' ? message : { ...message, content: change(partsOf(message)) },
  );
}

/** OpenAI's `itemId` names an item that it has stored, and refuses without the reasoning that led to it. */
function withoutItemId(part: Part): Part {
  if (!isObject(part.providerOptions)) return part;
  const json = JSON.stringify(part.providerOptions, (key, value: Json) => (key === 'itemId' ? undefined : value));
  return { ...part, providerOptions: JSON.parse(json) as Json };
}

function repairPart(part: Part): Part[] {
  const { type, text, input } = part;
  if (type === 'text') return typeof text === 'string' && text.trim() ? [{ ...part, text: wellFormed(text) }] : [];
  // A call whose arguments were broken keeps them as a string.
  return [type === 'tool-call' && !isObject(input) ? { ...part, input: {} } : part];
}

function resultsAfter(messages: readonly ConversationMessage[], index: number): Part[] {
  const results: Part[] = [];
  for (let at = index + 1; messages[at]?.role === 'tool'; at++) {
    results.push(...partsOf(messages[at] as ConversationMessage).filter(({ type }) => type === 'tool-result'));
  }
  return results;
}

function resultsFor(parts: Part[], results: Part[]): Part[] {
  return parts
    .filter(({ type, providerExecuted }) => type === 'tool-call' && !providerExecuted)
    .map(({ toolCallId = '', toolName = '' }) => {
      // Use each result only once, since some providers give every call the same id.
      const index = results.findIndex((result) => result.toolCallId === toolCallId);
      const [found] = index === -1 ? [] : results.splice(index, 1);
      return found ?? { type: 'tool-result', toolCallId, toolName, output: INTERRUPTED };
    });
}

function isObject(value: Json | undefined): value is Part {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Replaces lone surrogates, which some providers reject as invalid JSON. */
function wellFormed(text: string): string {
  return text.replace(/\p{Cs}/gu, '\uFFFD');
}
