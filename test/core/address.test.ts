import { ValidationError } from 'chatlane';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeAddress, encodeAddress } from '../../src/core/address.js';

const unit = fc.oneof(
  fc.constantFrom('"', '\\', ',', ':', ']', ' ', '?', '~', '\uD83D', '\uDE42', '\uFEFF', '\u2028'),
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }).filter((character) => !/\p{Cc}/u.test(character)),
);
const id = (maxLength) => fc.string({ unit, minLength: 1, maxLength, size: 'max' });
const encode = (json) => `chat:${Buffer.from(json).toString('base64url')}`;

it('round-trips every target that fits 255 URL-safe characters, and refuses the others', () => {
  const reached = { roundTrip: 0, loneSurrogate: 0, nearLimit: 0, refused: 0 };

  fc.assert(
    fc.property(id(8), id(70), (adapter, threadId) => {
      const target = { adapter, threadId };
      const length = 5 + Math.ceil((Buffer.byteLength(JSON.stringify([adapter, threadId])) * 4) / 3);
      if (length > 255) {
        expect(() => encodeAddress(target)).toThrow(ValidationError);
        reached.refused++;
        return;
      }
      const address = encodeAddress(target);
      expect(address).toMatch(/^chat:[\w-]{1,250}$/);
      expect(decodeAddress(address)).toEqual(target);
      reached.roundTrip++;
      if (!threadId.isWellFormed()) reached.loneSurrogate++;
      if (length > 245) reached.nearLimit++;
    }),
    { seed: 20_300_101, numRuns: 2000 },
  );

  for (const [kind, count] of Object.entries(reached)) expect(count, kind).toBeGreaterThan(20);
});

it('takes an address of exactly 255 characters', () => {
  const address = encodeAddress({ adapter: 'a', threadId: 'x'.repeat(179) });

  expect(address).toHaveLength(255);
  expect(decodeAddress(address).threadId).toHaveLength(179);
  expect(() => encodeAddress({ adapter: 'a', threadId: 'x'.repeat(180) })).toThrow('limit of 255');
});

it.each([
  ['nothing', ''],
  ['no string', 42],
  ['plain text', 'secret'],
  ['another prefix', encode('["a","secret"]').replace('chat', 'mail')],
  ['no JSON', encode('secret')],
  ['an object', encode('{"a":"secret"}')],
  ['a JSON string', encode('"secret"')],
  ['one part', encode('["secret"]')],
  ['three parts', encode('["a","secret","b"]')],
  ['a number for a thread', encode('["secret",1]')],
  ['a control character', encode('["a","secret\\n"]')],
  ['a second spelling', encode('["a", "secret"]')],
  ['padding', `${encode('["a","secret"]')}=`],
  ['too long', encode(`["a","${'secret'.repeat(50)}"]`)],
])('refuses an address that is %s, and quotes none of it', (_, address) => {
  expect(() => decodeAddress(address)).toThrow(
    new ValidationError('This is no chat address of at most 255 characters. Make one with channel.to().'),
  );
});
