import { findCodeBlocks, sliceWithBlocks } from './code-blocks.js';
import { type Cut, cutParts, type Limit, LOOKAHEAD, overlapping } from './cuts.js';
import type { Pausing } from './pauses.js';

/** Cuts a plain text into parts that fit. A fenced block that is cut is closed, and opened again. */
export function textParts(text: string, bodyStart: number, limit: Limit): Pausing<string> {
  const codeBlocks = findCodeBlocks(text, limit.fits);
  const blockAt = (at: number) => overlapping(codeBlocks, at, at)[0];

  function leavesCodeOnBothSides({ start, end, resume }: Cut): boolean {
    const block = blockAt(end);
    return !block || (block.codeStart < end && resume < block.codeEnd && text.slice(start, end).trim() !== '');
  }
  return cutParts(
    {
      text,
      codeBlocks,
      units: [],
      endsLead: (at) => at < bodyStart,
      keepsBlocks: (cut) => leavesCodeOnBothSides(cut) && !makesFence(text, cut),
      write: ({ start, end }) =>
        (blockAt(start)?.reopen ?? '') +
        sliceWithBlocks(text, start, end, overlapping(codeBlocks, start, end), blockAt(end)),
    },
    limit,
  );
}

/** Whether a cut inside a line would leave backticks or tildes at the start of one, or alone on it. */
function makesFence(text: string, { start, end, resume }: Cut): boolean {
  if (text[resume - 1] === '\n') return false;
  if (/^[ \t]*(?:[-*+] +|\d+[.)] +)?(?:```|~~~)/.test(text.slice(resume, resume + LOOKAHEAD))) return true;
  return /(?:^|\n)[ \t]*(?:`{3,}[^`\n]*|~{3,}[ \t]*)$/.test(text.slice(Math.max(start, end - LOOKAHEAD), end));
}
