import { execFileSync } from 'node:child_process';
import { isBuiltin } from 'node:module';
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
