import { fork } from 'node:child_process';
import { once } from 'node:events';

export interface Side {
  /** Calls one of the file's exports. */
  call(name: string, ...args: unknown[]): Promise<any>;
  kill(): Promise<void>;
}

const running = new Set<Side>();

/** Loads a file of `sides/` in a process of its own, so that no side pays for another's heap or async hooks. */
export function startSide(file: string): Side {
  const child = fork(new URL('side-process.ts', import.meta.url), [file], {
    execArgv: [...process.execArgv, '--expose-gc'],
  });
  const exited = once(child, 'exit').then(() => Promise.reject(new Error(`The process of "${file}" has ended.`)));
  exited.catch(() => {});
  const ready = once(child, 'message');
  const side: Side = {
    async call(name, ...args) {
      await Promise.race([ready, exited]);
      child.send({ name, args });
      const [{ result }] = await Promise.race([once(child, 'message'), exited]);
      return result;
    },
    async kill() {
      child.kill('SIGKILL');
      await exited.catch(() => {});
    },
  };
  running.add(side);
  return side;
}

export async function killSides(): Promise<void> {
  await Promise.all([...running].map((side) => side.kill()));
  running.clear();
}
