// The tables of the soak. Triggers keep a journal of every change, in the transaction that makes
// it, so the truth comes from the server and holds even when a commit's reply is lost.

export const DATABASE = 'soak';
export const TABLES = ['sbtest1', 'sbtest2'];
/** Gets one row, after all other writes. */
export const FINISH = 'finish';
/** Rows with ids from 1 to this are never written, so only a backfill can send them again. */
export const COLD_ROWS = 300;
export const LAST_ID = 1000;

export const topicOf = (table: string) => `t.${DATABASE}.${table}`;

/** `version` is new at each write. DDL adds and drops further columns. */
export type Row = { id: number; version: number } & Record<string, unknown>;
export const JOURNALED_COLUMNS = ['id', 'version', 'k', 'c', 'pad'];

export interface JournalEntry {
  /** `r` is a row that was there before capture began. */
  op: 'r' | 'c' | 'u' | 'd';
  /** After the change; for a delete, before it. */
  row: Row;
}

function note(table: string, op: JournalEntry['op'], image: string): string {
  const fields = JOURNALED_COLUMNS.map((name) => `'${name}', ${image}.${name}`).join();
  return `INSERT INTO journal.${table} (op, \`row\`) SELECT '${op}', JSON_OBJECT(${fields})`;
}

const createTable = (table: string) => `
  CREATE TABLE ${table} (
    id INT PRIMARY KEY, version BIGINT NOT NULL, k INT NOT NULL,
    c VARCHAR(120) NOT NULL, pad CHAR(60), KEY (k));
  CREATE TABLE journal.${table} (n INT AUTO_INCREMENT PRIMARY KEY, op CHAR(1), \`row\` JSON);
  INSERT INTO ${table}
    WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < ${LAST_ID})
    SELECT id, 0, id % 97, SHA2(id, 256), MD5(id) FROM ids;
  ${note(table, 'r', table)} FROM ${table};
  CREATE TRIGGER ${table}_c AFTER INSERT ON ${table} FOR EACH ROW ${note(table, 'c', 'NEW')};
  CREATE TRIGGER ${table}_d AFTER DELETE ON ${table} FOR EACH ROW ${note(table, 'd', 'OLD')};
  CREATE TRIGGER ${table}_u AFTER UPDATE ON ${table} FOR EACH ROW
    IF NEW.id = OLD.id THEN ${note(table, 'u', 'NEW')};
    ELSE ${note(table, 'd', 'OLD')}; ${note(table, 'c', 'NEW')};
    END IF;`;

export const CREATE_TABLES = `
  CREATE DATABASE journal; CREATE DATABASE ${DATABASE}; USE ${DATABASE};
  ${TABLES.map(createTable).join('')}
  CREATE TABLE ${FINISH} (id INT PRIMARY KEY)`;
