import { expect, it } from 'vitest';
import { toEmoji, toName } from '../../src/platforms/slack/emoji.js';

it.each([
  ['👍', '+1'],
  ['❤️', 'heart'],
  ['🦆', 'duck'],
  ['🇸🇪', 'flag-se'],
  ['🇺🇸', 'us'],
])('sends %s as %s, and reads it back', (emoji, name) => {
  expect(toName(emoji)).toBe(name);
  expect(toEmoji(name)).toBe(emoji);
});

it('takes the flag of no country for a custom emoji', () => {
  expect(toEmoji('flag-zz')).toBe(':flag-zz:');
});
