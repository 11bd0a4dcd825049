import { savedFormat } from './saved-format.js';

export const {
  loadSqlite: loadSqliteFormatOne,
  loadPostgres: loadPostgresFormatOne,
  describeEachCopy: describeEachFormatOne,
} = savedFormat(1);
