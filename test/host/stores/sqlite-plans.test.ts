import Database from 'better-sqlite3';
import { expect, it } from 'vitest';
import { sessionOn } from '../../../src/host/stores/sqlite/file.js';

// SQLite compiles a statement again at each use if its plan has looked at a value. A partial index shows whether it has.
it('plans a statement without looking at its values', () => {
  const db = new Database(':memory:');
  const session = sessionOn(db);
  session.exec(
    "CREATE TABLE things (state text, rank integer); CREATE INDEX ready ON things (rank) WHERE state = 'ready'",
  );
  const planOf = (state, values) =>
    JSON.stringify(
      session.query(`EXPLAIN QUERY PLAN SELECT * FROM things WHERE state = ${state} AND rank = 1`, values),
    );

  expect(planOf("'ready'", [])).toContain('INDEX ready');
  expect(planOf('$1', ['ready'])).not.toContain('INDEX ready');
  db.close();
});
