// Each is committed by itself, so a frozen process holds no lock. Those that change the state lock
// the lease's row while they run, so none of an old owner's can commit after a take-over.
import type { DatabaseUrl } from '../../../sinks/jdbc/url.js';
import { LEASE_TABLE, STATE_TABLE } from '../own-tables.js';

/** The `name` of a head's row. The other rows are parts of the schemas. */
export const HEAD = 'checkpoint';

// Not FOR UPDATE: in a DELETE's subquery, that makes MySQL 8.4 delete the lease's row too.
const OWNED = `FROM ${LEASE_TABLE} WHERE pipeline = ? AND owner = ? FOR SHARE`;
const SET_CLAIM = `UPDATE ${LEASE_TABLE} SET owner = ?, beat = ?, duration_ms = ? WHERE pipeline = ? AND owner = ?`;
const INTO_LEASE = `INSERT INTO ${LEASE_TABLE} (pipeline, owner, beat, duration_ms)`;
const SET_HEAD =
  `UPDATE ${STATE_TABLE} SET content = ?, writer = ?, revision = ?, schemas_name = COALESCE(?, schemas_name) ` +
  `WHERE pipeline = ? AND name = '${HEAD}' AND (writer <> ? OR revision < ?) AND EXISTS (SELECT 1 ${OWNED})`;

export const statements = {
  readClaim: `SELECT owner, beat, duration_ms FROM ${LEASE_TABLE} WHERE pipeline = ?`,
  insertClaim: `${INTO_LEASE} VALUES (?, ?, ?, ?)`,
  insertNoClaim: `${INTO_LEASE} SELECT pipeline, owner, beat, duration_ms FROM ${LEASE_TABLE} WHERE 1 = 0`,
  updateClaim: SET_CLAIM,
  takeClaim: `${SET_CLAIM} AND beat = ?`,
  read: `SELECT name, schemas_name, content FROM ${STATE_TABLE} WHERE pipeline = ? ORDER BY name, part`,
  names: `SELECT DISTINCT name FROM ${STATE_TABLE} WHERE pipeline = ?`,
  insert: `INSERT INTO ${STATE_TABLE} (pipeline, name, part, content) SELECT pipeline, ?, ?, ? ${OWNED}`,
  replaceHead: SET_HEAD,
  moveHead: `${SET_HEAD} AND schemas_name LIKE ?`,
  remove: `DELETE FROM ${STATE_TABLE} WHERE pipeline = ? AND name = ? AND EXISTS (SELECT 1 ${OWNED})`,
};

export function tableDefinitions(dialect: DatabaseUrl['dialect']): Map<string, string> {
  // Prefixes that differ only in case are different pipelines.
  const [bytes, options] =
    dialect === 'mysql' ? ['LONGBLOB', ' ENGINE InnoDB COLLATE utf8mb4_bin'] : ['BYTEA', ''];
  const columns = {
    [LEASE_TABLE]:
      'pipeline VARCHAR(255) PRIMARY KEY, owner VARCHAR(400) NOT NULL, beat BIGINT NOT NULL, duration_ms INT NOT NULL',
    [STATE_TABLE]:
      `pipeline VARCHAR(255), name VARCHAR(100), part INT, content ${bytes} NOT NULL, ` +
      "schemas_name VARCHAR(100) NOT NULL DEFAULT '', writer VARCHAR(400) NOT NULL DEFAULT '', " +
      'revision BIGINT NOT NULL DEFAULT 0, PRIMARY KEY (pipeline, name, part)',
  };
  return new Map(
    Object.entries(columns).map(([table, list]) => [
      table,
      `CREATE TABLE IF NOT EXISTS ${table} (${list})${options}`,
    ]),
  );
}

/** What an administrator runs for an account that may not create tables. */
export function setUpScript(dialect: DatabaseUrl['dialect']): string {
  return [...tableDefinitions(dialect)]
    .map(
      ([table, create]) =>
        `${create}; GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO <account>;`,
    )
    .join(' ');
}
