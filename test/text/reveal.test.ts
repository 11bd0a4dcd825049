import { expect, it } from 'vitest';
import { reveal } from '../../src/text/reveal.js';

const flag = (letters: string) =>
  `🏴${letters.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)))}\u{e007f}`;

it.each([flag('gbeng'), flag('gbsct'), flag('gbwls'), '🇺🇦', '🏳️‍🌈', '🏴‍☠️'])('leaves the flag %s whole', (text) => {
  expect(reveal(text)).toBe(text);
});

it('spells out tags that only look like a flag', () => {
  expect(reveal(flag('pay'))).toBe(String.raw`🏴\u{e0070}\u{e0061}\u{e0079}\u{e007f}`);
});
