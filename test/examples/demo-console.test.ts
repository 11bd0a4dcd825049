import { expect, it } from 'vitest';
import { read, signIn, submit } from '../host/support/console.js';
import { runProgram } from '../host/support/program.js';
import { until } from '../host/support/rig.js';

it('stays up with a failed and a waiting run, prints the way in, and stops on Ctrl-C', async () => {
  const { child, ended, printed } = runProgram('examples/demo/main.ts', ['--console']);
  const [, url, token] = await printed(/Console +(\S+)\/console\s+Token +(\S+)\n/);
  const owner = await signIn(url, { token });

  expect(await read(`${url}/approvals`, owner)).toContain('1 request waiting');
  const [path] = /\/console\/runs\/\w{32}/.exec(await read(`${url}/console/runs?status=failed`, owner))!;
  expect(await read(url + path, owner)).toContain('<bdi>Noor</bdi> on telegram');
  await submit(`${url}${path}/retry`, {}, owner);
  await until(async () => (await read(url + path, owner)).includes('>Done<'));

  child.kill('SIGINT');
  expect((await ended).code).toBe(0);
});
