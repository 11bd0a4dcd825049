import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { KNOWN_ADAPTERS } from '../../src/platforms/index.js';
import { RICH_PLATFORMS } from '../platforms/support/rich.js';

const [introduction] = readFileSync('docs/reference/replies.md', 'utf8').split('\n## ');
const rows = [...introduction!.matchAll(/^\| (?!Platform|---)(.*) \|$/gm)].map(([, row]) => row!.split(' | '));
const documented = Object.fromEntries(
  rows.map(([name, ...cells]) => [name!.toLowerCase().replace('google ', 'g'), cells.map((cell) => cell !== 'no')]),
);

it('lists what each platform can do as the code has it', () => {
  const abilities = Object.entries({ ...KNOWN_ADAPTERS, 'any other': { profile: () => ({}) } }).map(
    ([name, platform]) => {
      const { markdown, edits, files, buttons, reactions, typing } = platform.profile({} as never) as any;
      return [
        name,
        [markdown, edits, files, buttons, buttons && buttons.links !== false, reactions, typing].map(Boolean),
      ];
    },
  );

  expect(documented).toEqual(Object.fromEntries(abilities));
});

it('has each known adapter, and the example of a profile, in the conformance suite', () => {
  expect(new Set(RICH_PLATFORMS.map(({ name }) => name))).toEqual(new Set([...Object.keys(KNOWN_ADAPTERS), 'rooms']));
});
