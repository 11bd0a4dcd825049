import type { Part } from '../engine/attempt/journal.js';

/** What a model has produced in one step, put together from a provider's stream or from `streamText`'s `fullStream`. */
export class StepContent {
  readonly parts: Part[] = [];
  readonly #open = new Map<string, Part & { text: string }>();

  /** Returns the words that the part adds to `textOf(parts)`. */
  add(part: Part): string {
    const [, type, phase] = /^(text|reasoning)-(start|delta|end)$/.exec(part.type) ?? [];
    if (!type) {
      if (['tool-call', 'tool-result', 'source', 'custom'].includes(part.type)) this.parts.push(part);
      // Some providers keep one text open across their own search.
      if (part.type === 'tool-result') this.#open.clear();
      return '';
    }
    const id = `${type}:${String(part.id)}`;
    const block: Part & { text: string } = this.#open.get(id) ?? { type, text: '' };
    if (!this.#open.has(id)) this.parts.push(block);
    if (phase === 'end') this.#open.delete(id);
    else this.#open.set(id, block);
    // A thinking block's signature comes this way, and the provider wants it back.
    if (part.providerMetadata) block.providerMetadata = part.providerMetadata;

    const words = phase === 'delta' ? String(part.delta ?? part.text) : '';
    const gap = words && !block.text ? gapBefore(this.parts, this.parts.lastIndexOf(block)) : '';
    block.text += words;
    return type === 'text' ? gap + words : '';
  }
}

/** A step's text as the chat gets it. */
export function textOf(parts: readonly Part[]): string {
  return parts.map((part, index) => (hasText(part) ? gapBefore(parts, index) + String(part.text) : '')).join('');
}

/** A search parts two texts. A citation does not, since it cuts a sentence into several. */
function gapBefore(parts: readonly Part[], index: number): string {
  const earlier = parts.slice(0, index);
  const lastText = earlier.findLastIndex(hasText);
  const isParted = earlier.slice(lastText + 1).some(({ type }) => type !== 'text' && type !== 'source');
  return lastText !== -1 && isParted ? '\n\n' : '';
}

function hasText({ type, text }: Part): boolean {
  return type === 'text' && text !== '';
}
