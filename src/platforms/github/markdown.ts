import { defuse } from '../../text/escapes.js';
import { autolink } from '../../text/markdown/autolink.js';
import { commonMark, escapeMarkdown } from '../../text/markdown/commonmark.js';
import type { Block } from '../../text/markdown/tree.js';
import { writeBlocks } from '../../text/markdown/write.js';

/** To GitHub, a letter of another script does not make an address of what follows it. */
const MENTION = /(?<![a-z\d])@(?=\S)/gi;
/** GitHub makes a link of these, up to the next space. */
const LINK_START = /(?<=www)\.|:(?=\/\/)/gi;

const dialect = commonMark((text) => {
  const words = escapeMarkdown(defuse(text, MENTION)).split(/([ \t\n])/);
  // Such a link would show our backslashes, or swallow the backtick after it and so turn code into text that pings.
  const isSafe = (word: string, index: number) => index < words.length - 1 && !word.includes('\\');
  return words.map((word, index) => (isSafe(word, index) ? word : word.replace(LINK_START, '\\$&'))).join('');
});
// Never `<url>`: where that is no link to GitHub, as with `mailto:@name`, it would be a mention.
dialect.link = (label, href) => `[${label}](${href.replace(/[()]|&(?=#?\w+;)/g, '\\$&')})`;

export function toMarkdown(blocks: Block[]): string {
  return writeBlocks(autolink(blocks), dialect);
}
