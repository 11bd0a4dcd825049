import { styleText } from 'node:util';

const LABEL_WIDTH = 10;
/** What could steer the terminal, or reverse the text after it. */
const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu;

type Style = Parameters<typeof styleText>[0];
const paint = (style: Style, text: string) => styleText(style, text, { stream: process.stdout });

export function heading(text: string): void {
  console.log(`\n${paint('bold', text)}`);
}

/** Prints a label, and a text whose lines all stay to the right of it. */
export function row(label: string, text: string, style: Style = 'dim'): void {
  const lines = text.replace(CONTROLS, '\uFFFD').replace(/\n+/g, `\n  ${' '.repeat(LABEL_WIDTH)}`);
  console.log(`  ${paint(style, label.padEnd(LABEL_WIDTH))}${lines}`);
}
