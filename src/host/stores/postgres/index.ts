import { z } from 'zod';
import { checkOptions } from '../../../core/options.js';
import { createStore, type Store } from '../store.js';
import { connect, loadDrivers } from './connect.js';

const optionsSchema = z.strictObject({
  connectionString: z.string().trim().min(1),
  schema: z
    .string()
    .regex(/^[a-z_][a-z0-9_]{0,39}$/, 'expected up to 40 lower-case letters, digits or "_"')
    .optional(),
});

/** A store that any number of processes share. It uses two schemas: `schema` (default `chatlane`) and `<schema>_queue`. */
export function createPostgresStore(options: { connectionString: string; schema?: string }): Store {
  checkOptions('createPostgresStore', optionsSchema, options);
  const place = { connectionString: options.connectionString.trim(), schema: options.schema ?? 'chatlane' };
  return createStore({ name: 'Postgres', load: loadDrivers, connect: (role, report) => connect(place, role, report) });
}
