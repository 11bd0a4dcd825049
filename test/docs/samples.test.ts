import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createBot } from 'chatlane/bot';
import { createTestBot } from 'chatlane/testing';
import { expect, it, onTestFinished } from 'vitest';

const read = (path: string) => ({ path, text: readFileSync(path, 'utf8') });
const pages = ['docs', 'examples']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .concat('README.md')
  .filter((path) => path.endsWith('.md'))
  .map(read);
// These two are no part of the manual, so only their links are checked.
const linkingPages = () => [...pages, read('CHANGELOG.md'), read('bench/README.md')];

// A sample under `<!-- path -->` is an excerpt of that file. Any other is a module by itself.
const samples = pages.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:<!-- (\S+) -->\n)?```tsx?\n(.*?)```/gs)].map(({ 1: source, 2: code, index }) => ({
    name: `${path.replaceAll(/\W/g, '-')}-line-${text.slice(0, index).split('\n').length}`,
    source,
    code: code!,
  })),
);
const unindent = (code: string) => code.replaceAll(/^ +/gm, '');

it('quotes files as they are', () => {
  for (const { source, code } of samples) {
    if (source) expect(unindent(readFileSync(source, 'utf8')), source).toContain(unindent(code));
  }
});

it('type-checks every sample and every example', () => {
  mkdirSync('.scratch', { recursive: true });
  const folder = mkdtempSync('.scratch/samples-');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const { name, source, code } of samples) {
    if (!source) writeFileSync(join(folder, `${name}.ts`), `${code}\nexport {};\n`);
  }
  const include = ['.', '../../examples', '../../test/docs/sample-globals.d.ts', '../../src/**/*.d.ts'];
  // A page for the browser has other globals, and a test of its own.
  const exclude = ['../../examples/**/*.tsx'];
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ extends: '../../tsconfig.json', include, exclude }));

  const { stdout, status } = spawnSync('npx', ['tsc', '-p', folder], { encoding: 'utf8' });

  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});

it('links only to files that exist', () => {
  const links = linkingPages().flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => resolve(dirname(path), target!)),
  );

  expect(links.filter((link) => !existsSync(link))).toEqual([]);
});

it('links only to headings that exist', () => {
  const anchor = (heading: string) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const headings = linkingPages().flatMap(({ path, text }) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) => `${resolve(path)}#${anchor(heading!)}`),
  );
  const links = linkingPages().flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(#[^)]+)/g)].map(
      ([, file, hash]) => (file ? resolve(dirname(path), file) : resolve(path)) + hash,
    ),
  );

  expect(links.filter((link) => !headings.includes(link))).toEqual([]);
});

it('places steps only by anchors that both a bot and a plain channel have', () => {
  const namesOf = ({ channel, engine }) =>
    [channel.intake, channel.outbound, engine.execution].flatMap(({ names }) => names);
  const plain = namesOf(createTestBot({ agents: [] }));
  const bot = namesOf(createTestBot((offline) => createBot({ allowMessage: () => true, agent() {}, ...offline })));
  const anchors = pages.flatMap(({ text }) =>
    [...text.matchAll(/\.(?:before|after)\('(\w+)'/g)].map(([, name]) => name),
  );

  expect(anchors).toContain('allowMessage');
  expect(anchors.filter((name) => !plain.includes(name) || !bot.includes(name))).toEqual([]);
});
