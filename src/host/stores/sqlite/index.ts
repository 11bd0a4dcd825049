import { resolve } from 'node:path';
import { z } from 'zod';
import { checkOptions } from '../../../core/options.js';
import { importPeer } from '../../peers.js';
import { createStore, type Store } from '../store.js';
import { connectTo } from './connection.js';
import { openFile } from './file.js';

const optionsSchema = z.strictObject({
  path: z
    .string()
    .refine((path) => path.trim() !== '' && path !== ':memory:', 'expected a file. For none, use createMemoryStore()'),
});

const load = () => importPeer(() => import('better-sqlite3'), 'The SQLite store', 'better-sqlite3@12');

/** A store in one file, for one started engine. The file is created when the engine starts. */
export function createSqliteStore(options: { path: string }): Store {
  checkOptions('createSqliteStore', optionsSchema, options);
  const path = resolve(options.path);
  return createStore({
    name: 'SQLite',
    load,
    connect: async (role, report) =>
      connectTo(await openFile((await load()).default, path, role.guest, report), role, report),
  });
}
