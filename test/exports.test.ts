import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Types are gone at run time, so they are read from the source. */
function typesIn(file: string): string[] {
  const exported = /^export (?:interface|type) (\w+)|^export (type )?\{([^}]*)\}|^export \* from '(.*)\.js'/gm;
  return [...readFileSync(file, 'utf8').matchAll(exported)].flatMap(([, declared, allTypes, list, other]) =>
    other
      ? typesIn(resolve(file, '..', `${other}.ts`))
      : (declared ?? list!.match(allTypes ? /\w+/g : /(?<=type )\w+/g) ?? []),
  );
}

// A name that was released stays: only ever add to this list.
it('exports these names and no others', async () => {
  const lines = [];
  for (const [subpath, { default: built }] of Object.entries<any>(exports).filter(([, target]) => target.default)) {
    const file = built.replace('./dist', 'src').replace(/js$/, 'ts');
    const values = Object.keys(await import(resolve(file)));
    const types = typesIn(file).map((name) => `type ${name}`);
    lines.push(`chatlane${subpath.slice(1)}`, ...[...values.sort(), ...types.sort()].map((name) => `  ${name}`));
  }

  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('exports.txt');
});
