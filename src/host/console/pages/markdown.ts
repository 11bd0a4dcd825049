import { html, raw } from 'hono/html';
import { parseMarkdown } from '../../../text/markdown/parse.js';
import type { Block, Span } from '../../../text/markdown/tree.js';
import { boxFor } from '../../../text/markdown/write.js';
import { reveal } from '../../../text/reveal.js';
import type { Html } from './layout.js';

const TAGS = [
  ['code', 'code'],
  ['bold', 'strong'],
  ['italic', 'em'],
  ['strike', 's'],
] as const;

/** The parser leaves HTML as text, makes an image a link, and links only to the web and to mail. */
export const markdown = (source: string): Html => html`<div class="markdown">${parseMarkdown(source).map(block)}</div>`;

function block(given: Block): Html {
  switch (given.type) {
    case 'paragraph':
      return html`<p class="text" dir="auto">${given.spans.map(span)}</p>`;
    // Not a heading of the page, for which a message could then pass.
    case 'heading':
      return html`<p class="text" dir="auto"><strong>${given.spans.map(span)}</strong></p>`;
    case 'code':
      return html`<pre><code>${reveal(given.text)}</code></pre>`;
    case 'quote':
      return html`<blockquote>${given.blocks.map(block)}</blockquote>`;
    case 'rule':
      return html`<hr>`;
    case 'list': {
      const items = given.items.map(({ checked, blocks }) => html`<li>${boxFor(checked)}${blocks.map(block)}</li>`);
      return given.start === undefined ? html`<ul>${items}</ul>` : html`<ol start="${given.start}">${items}</ol>`;
    }
    case 'table': {
      const cell = (spans: Span[], column: number) =>
        html`<td class="text ${given.align[column]}" dir="auto">${spans.map(span)}</td>`;
      return html`<table>${given.rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</table>`;
    }
  }
}

function span(given: Span): Html {
  let styled = html`${reveal(given.text)}`;
  for (const [style, tag] of TAGS) if (given[style]) styled = html`<${raw(tag)}>${styled}</${raw(tag)}>`;
  const { href } = given;
  return href ? html`<a href="${href}" title="${href}" target="_blank" rel="noreferrer">${styled}</a>` : styled;
}
