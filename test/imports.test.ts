import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';

const source = `${pathToFileURL('src').href}/`;

/** Imports a file in a new process, and lists what our own modules asked for on the way. */
function importsOf(entry: string) {
  const hook = `
    import { writeSync } from 'node:fs';
    export async function resolve(specifier, context, next) {
      const resolved = await next(specifier, context);
      if (context.parentURL?.startsWith(${JSON.stringify(source)})) writeSync(1, JSON.stringify([specifier, resolved.url]) + '\\n');
      return resolved;
    }`;
  const script = `
    import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    await import(${JSON.stringify(source + entry)});`;
  const output = execFileSync(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script], {
    encoding: 'utf8',
  });
  const imports = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const outside = imports.filter(([name, url]) => !url.startsWith(source) && !isBuiltin(name));
  return {
    packages: [...new Set(outside.map(([name]) => name))],
    files: imports.filter(([, url]) => url.startsWith(source)).map(([, url]) => url.slice(source.length)),
  };
}

const others = (packages) => packages.filter((name) => !['chat', 'koa-compose', 'zod'].includes(name));

it("loads only chat, koa-compose, zod and Node's own modules, and neither the host nor the kit", () => {
  const { packages, files } = importsOf('index.ts');

  expect(packages).toEqual(expect.arrayContaining(['koa-compose', 'zod']));
  expect(others(packages)).toEqual([]);
  expect(files).toContain('pipeline/stack.ts');
  expect(files.filter((file) => /^(host|testing)\//.test(file))).toEqual([]);
});

it('loads no test runner with the kit', () => {
  const { packages } = importsOf('testing/index.ts');

  expect(packages).toContain('chat');
  expect(others(packages)).toEqual([]);
});

it('has no import circle, not even of types', () => {
  const checked = new Set<string>();
  function visit(file: string, importers: string[]) {
    expect(importers, `a circle back to ${file}`).not.toContain(file);
    if (checked.has(file)) return;
    checked.add(file);
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/from '(\.[^']*)\.js'/g)) {
      visit(join(file, '..', `${path}.ts`), [...importers, file]);
    }
  }

  for (const file of readdirSync('src', { recursive: true, encoding: 'utf8' })) {
    if (file.endsWith('.ts')) visit(join('src', file), []);
  }
});
