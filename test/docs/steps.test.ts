import { readFileSync } from 'node:fs';
import { createBot } from 'chatlane/bot';
import { createTestBot, type TestBot } from 'chatlane/testing';
import { expect, it } from 'vitest';

const STACKS = ['intake', 'execution', 'outbound'];
const stacksOf = ({ channel, engine }: TestBot) =>
  [channel.intake, engine.execution, channel.outbound].map(({ names }) => names);
const defaults = stacksOf(createTestBot({ agents: [] }));
const added = stacksOf(createTestBot((offline) => createBot({ allowMessage: () => true, agent() {}, ...offline }))).map(
  (names, stack) => names.filter((name) => !defaults[stack]!.includes(name)),
);

/** The names on a page's lines that begin with a stack's, without the remarks in brackets. */
function listedIn(path: string) {
  const page = readFileSync(path, 'utf8');
  return STACKS.map((stack) => new RegExp(`^${stack} {2,}([^(\n]*)`, 'm').exec(page)![1]!.match(/\w+/g));
}

it("lists the default steps in the README in their stacks' order", () => {
  expect(listedIn('README.md')).toEqual(defaults);
});

it('lists the steps that a bot adds in their order', () => {
  expect(listedIn('docs/reference/bot.md')).toEqual(added);
});

it('marks the opt-in steps that a bot has', () => {
  const rows = [...readFileSync('docs/reference/steps.md', 'utf8').matchAll(/^\| \[?`(\w+)`\S*( ✓)? \|/gm)];
  const marked = rows.filter(([, , mark]) => mark).map(([, name]) => name);

  expect(marked).toContain('splitText');
  expect(marked).toEqual(rows.map(([, name]) => name!).filter((name) => added.flat().includes(name)));
});
