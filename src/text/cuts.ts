import { ValidationError } from '../core/errors.js';
import { PAUSE, type Pausing } from './pauses.js';

export type Limit = { fits(text: string): boolean; maxChars: number };
export type Range = { start: number; end: number };
/** A part begins at `start` and stops at `end`, and the next one begins at `resume`. Only white space is skipped. */
export type Cut = Range & { resume: number };
type Rule = (cut: Cut) => boolean;

/** A text as the splitter sees it. */
export interface Cuttable {
  text: string;
  /** In order. A blank line in one is no paragraph break. */
  codeBlocks: Range[];
  /** Inline code and links, in order. */
  units: (Range & { code?: true })[];
  /** A further limit to the length of the part that begins here. */
  roomAt?(start: number): number;
  /** Whether a title, a heading or a table's head ends here, which belongs with what follows. */
  endsLead(at: number): boolean;
  /** Whether a cut leaves the code blocks on both of its sides well-formed. */
  keepsBlocks: Rule;
  write(cut: Cut): string;
}

const PARAGRAPH = /\r?\n(?:[ \t]*\r?\n)+/g;
const LINE = /\r?\n/g;
// Chinese and Japanese have no spaces, so their punctuation ends a word too.
const WORD = /\r?\n|[ \t]+|(?<=[。、，！？])/g;
const BEFORE_URL = /(?=https?:\/\/)/gi;
const CODE_POINT = /(?:)/gu;
const URL_OR_ESCAPE = /(?:(?:https?|ftp):\/\/|www\.)\S+|&#?\w{1,32};|\\\S/gi;
/** How far past the limit a part looks, to see what it would cut in two. */
export const LOOKAHEAD = 64;
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/**
 * Cuts a text into parts that fit, each at the last cut of the best kind. A cut depends on one part's worth of text,
 * so time is linear, and the earlier parts of a text that grows stay the same.
 */
export function* cutParts(source: Cuttable, { fits, maxChars }: Limit): Pausing<string> {
  // Measuring a part is what takes time, so the search starts where the part before stopped fitting.
  let reach = maxChars;
  for (let start = 0; start < source.text.length; ) {
    let [room, part] = [Math.min(maxChars, source.roomAt?.(start) ?? maxChars), ''];
    function* tryCut(cut: Cut): Pausing<never, boolean> {
      yield PAUSE;
      const written = source.write(cut);
      yield PAUSE;
      const isFitting = fits(written);
      if (isFitting) part = written;
      else room = cut.end - start;
      return isFitting;
    }
    let cut: Cut | undefined;
    for (const { cuts, isAllowed } of rankCuts(source, start, room)) {
      const inRoom = cuts.filter(({ end }) => end - start <= room);
      const guess = inRoom.findLastIndex(({ end }) => end - start < reach);
      if ((cut = yield* lastFitting(inRoom, guess, isAllowed, tryCut))) break;
    }
    if (!cut) throw new ValidationError(`The limit of ${maxChars} characters leaves no room for the text.`);
    if (part.trim()) yield part;
    [start, reach] = [cut.resume, room];
  }
}

/** The kinds of cut for the part that begins at `start`, the best first. */
function* rankCuts({ text, codeBlocks, units, endsLead, keepsBlocks }: Cuttable, start: number, maxChars: number) {
  const view = text.slice(start, start + maxChars + LOOKAHEAD);
  const startsGrapheme = graphemeStarts(view);
  const urls = Array.from(view.matchAll(URL_OR_ESCAPE), ({ index, 0: url }) => ({
    start: start + index,
    end: start + index + url.length,
  }));

  function kind(separator: RegExp, ...rules: Rule[]) {
    const cuts: Cut[] = [];
    for (const { index, 0: gap } of view.matchAll(separator)) {
      const [end, after] = [start + index, start + index + gap.length];
      // Spaces mean something in code.
      const keepsGap = gap !== '' && !gap.endsWith('\n') && isCode(end, after);
      const resume = keepsGap ? end : after;
      if (resume > start && end < text.length) cuts.push({ start, end, resume });
    }
    if (separator === PARAGRAPH) cuts.push({ start, end: text.length, resume: text.length });
    return { cuts, isAllowed: (cut: Cut) => cut.end === text.length || rules.every((rule) => rule(cut)) };
  }
  const isCode = (from: number, to: number) =>
    overlapping(codeBlocks, from, to).length > 0 || overlapping(units, from, to).some(({ code }) => code);
  const inProse: Rule = ({ end, resume }) => overlapping(codeBlocks, end, resume).length === 0;
  const keepsLeads: Rule = ({ end }) => !endsLead(end);
  const keepsUnits: Rule = ({ end }) => overlapping(units, end, end).length === 0;
  const keepsUrls: Rule = ({ end }) => overlapping(urls, end, end).length === 0;
  const keepsGraphemes: Rule = ({ end, resume }) => startsGrapheme(resume - start) && startsGrapheme(end - start);

  yield kind(PARAGRAPH, inProse, keepsLeads);
  yield kind(LINE, keepsLeads, keepsBlocks);
  yield kind(WORD, keepsLeads, keepsUnits, keepsUrls, keepsBlocks, keepsGraphemes);
  yield kind(WORD, keepsUrls, keepsBlocks, keepsGraphemes);
  yield kind(CODE_POINT, keepsUrls, keepsBlocks, keepsGraphemes);
  // From here on, something is longer than a whole part.
  yield kind(BEFORE_URL, keepsBlocks, keepsGraphemes);
  yield kind(CODE_POINT, keepsBlocks, keepsGraphemes);
  yield kind(CODE_POINT, keepsGraphemes);
  yield kind(CODE_POINT);
}

/** The last cut that is allowed and fits. The search leaves `guess` in growing steps, and then halves what is left. */
function* lastFitting(
  cuts: Cut[],
  guess: number,
  isAllowed: Rule,
  fits: (cut: Cut) => Pausing<never, boolean>,
): Pausing<never, Cut | undefined> {
  let best: Cut | undefined;
  for (let [low, high, at, step] = [0, cuts.length - 1, Math.max(0, guess), 1]; low <= high; step *= 4) {
    let index = at;
    while (index >= low && !isAllowed(cuts[index] as Cut)) index--;
    if (index < low || (yield* fits(cuts[index] as Cut))) {
      if (index >= low) best = cuts[index];
      low = at + 1;
      at = Math.min(at + step, (low + high) >> 1);
    } else {
      high = index - 1;
      at = Math.max(index - step, (low + high) >> 1);
    }
  }
  return best;
}

/** Each look-up costs the length of its grapheme, so a long one is looked up once. */
export function graphemeStarts(view: string): (at: number) => boolean {
  let segments: Intl.Segments | undefined;
  let last: Intl.SegmentData | undefined;
  return (at) => {
    segments ??= graphemes.segment(view);
    if (!last || at < last.index || at >= last.index + last.segment.length) last = segments.containing(at);
    return !last || last.index === at;
  };
}

/** Of ranges that are in order, those that reach into `from` to `to`. */
export function overlapping<Item extends Range>(ranges: Item[], from: number, to: number): Item[] {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ranges[middle] as Item).end > from) high = middle;
    else low = middle + 1;
  }
  while ((ranges[high]?.start ?? Infinity) < to) high++;
  return ranges.slice(low, high);
}
