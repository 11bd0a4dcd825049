// Runs before each file.
import { AsyncLocalStorage } from 'node:async_hooks';
import { beforeEach } from 'vitest';

// Up to Node 22, each AsyncLocalStorage that was ever used slows every later promise, and many adapters bring their own.
const KEY = Symbol.for('chatlane.test.storages');
const used: Set<AsyncLocalStorage<unknown>> = (globalThis[KEY] ??= trackStorages());

function trackStorages() {
  const storages = new Set<AsyncLocalStorage<unknown>>();
  const { run } = AsyncLocalStorage.prototype as any;
  AsyncLocalStorage.prototype.run = function (...args: unknown[]) {
    storages.add(this);
    return run.apply(this, args);
  };
  return storages;
}

// The next `run` turns a storage on again.
beforeEach(({ task }) => {
  if (task.concurrent) return;
  for (const storage of used) storage.disable();
  used.clear();
});
