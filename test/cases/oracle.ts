// The server as the judge: looks at every table after every statement, and then checks the row
// images in records against what it saw.
import { stringify } from 'lossless-json';
import { delivered, quote, selected } from './values.js';

const LOCK_WAIT_TIMEOUT = 1205;
const IN_TRANSACTION = 1;
const LOGS_ROWS =
  /^(INSERT|UPDATE|DELETE|REPLACE|LOAD|CALL|WITH|COMMIT|XA COMMIT|CREATE (OR REPLACE )?TABLE .* SELECT)/i;
const KEEPS_TABLES =
  /^(INSERT|UPDATE|DELETE|REPLACE|SET(?! STATEMENT)|START|COMMIT|ROLLBACK|SAVEPOINT|XA)\b/i;

const image = (topic, pairs) => `${topic} ${JSON.stringify(pairs)}`;
const fieldName = (name) => (name === '__proto__' ? '_proto_' : name);

function imageOf({ topic, value }, side) {
  const row = value.payload[side];
  const { fields } = value.schema.fields[1];
  const pair = (field) => [field.field, delivered(field, row[field.field])];
  return row && image(topic, fields.map(pair));
}

async function describeTables(connection, databases) {
  const rowsOf = async (view, columns, rest) => {
    const selects = databases.map(
      (database) =>
        `SELECT table_schema db, table_name tbl ${columns} FROM information_schema.${view} ` +
        `WHERE table_schema = '${database}' ${rest};`,
    );
    const [results] = await connection.query(selects.join(''));
    return results.flat();
  };
  const tables = await rowsOf('tables', '', "AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')");
  const columns = await rowsOf(
    'columns',
    ', column_name name, CONCAT(data_type) type, is_nullable nullable, datetime_precision digits, numeric_precision bits',
    'ORDER BY ordinal_position',
  );
  const keyParts = await rowsOf(
    'statistics',
    ', column_name name',
    "AND index_name = 'PRIMARY' AND column_name <> 'row_end' ORDER BY seq_in_index",
  );
  return tables.map(({ db, tbl }) => {
    const isOwn = (row) => row.db === db && row.tbl === tbl;
    const names = (rows) => rows.filter(isOwn).map(({ name }) => fieldName(name));
    const readers = columns.filter(isOwn).map((c) => selected({ ...c, type: String(c.type) }));
    return {
      topic: `t.${db}.${tbl}`.replace(/[^\w.-]/g, '_'),
      sql: `SELECT ${readers.map(([sql]) => sql).join()} FROM ${quote(db)}.${quote(tbl)}`,
      spellers: readers.map(([, spell]) => spell),
      names: names(columns),
      key: names(keyParts).join(),
    };
  });
}

export class Oracle {
  /** The primary keys that each image has had. */
  keys = new Map();
  /** Images that existed at some time, committed or not. */
  possible = new Set();
  written = new Set();
  required = new Set();
  removed = new Set();
  undone = new Set();

  /** Runs the statements on one connection, in the first of the databases. */
  static async watch(mysql, databases, statements) {
    const oracle = new Oracle();
    const connections = await Promise.all([mysql.connect(databases[0]), mysql.connect()]);
    try {
      await oracle.run(...connections, databases, statements);
    } finally {
      for (const connection of connections) connection.destroy();
    }
    return oracle;
  }

  async run(writer, observer, databases, statements) {
    await observer.query('SET lock_wait_timeout = 1');
    let tables = await describeTables(observer, databases);
    let committed = await this.look(observer, tables, 'COMMITTED');
    let pending = committed;
    for (const row of committed) {
      for (const images of [this.possible, this.written, this.required]) images.add(row);
    }
    for (const statement of statements) {
      const [result] = await writer.query(statement).catch((error) => {
        throw new Error(`${error.message}, in: ${statement}`);
      });
      let nowCommitted, nowPending;
      try {
        if (!KEEPS_TABLES.test(statement)) tables = await describeTables(observer, databases);
        const isOpen = ((result.serverStatus ?? IN_TRANSACTION) & IN_TRANSACTION) !== 0;
        nowCommitted = await this.look(observer, tables, 'COMMITTED');
        nowPending = isOpen ? await this.look(observer, tables, 'UNCOMMITTED') : nowCommitted;
      } catch (error) {
        if (error.errno === LOCK_WAIT_TIMEOUT) continue;
        throw error;
      }
      this.note(statement, committed, nowCommitted, pending, nowPending);
      [committed, pending] = [nowCommitted, nowPending];
    }
  }

  note(statement, committed, nowCommitted, pending, nowPending) {
    const logsRows = LOGS_ROWS.test(statement);
    for (const row of nowPending) {
      this.possible.add(row);
      if (!pending.has(row)) this.undone.delete(row);
    }
    for (const row of nowCommitted) {
      this.written.add(row);
      if (logsRows && !committed.has(row)) this.required.add(row);
    }
    if (logsRows) for (const row of committed) if (!nowCommitted.has(row)) this.removed.add(row);
    if (!/^(XA )?ROLLBACK/i.test(statement)) return;
    for (const row of pending) if (!nowPending.has(row)) this.undone.add(row);
  }

  async look(observer, tables, isolation) {
    const selects = tables.map(({ sql }) => `${sql};`).join('');
    const sql = `SET SESSION TRANSACTION ISOLATION LEVEL READ ${isolation}; ${selects} DO 0`;
    const [[, ...results]] = await observer.query({ sql, rowsAsArray: true });
    const images = new Set();
    for (const [index, { topic, names, spellers, key }] of tables.entries()) {
      for (const row of results[index]) {
        const pair = (value, i) => [names[i], value === null ? null : spellers[i](String(value))];
        const seen = image(topic, row.map(pair));
        images.add(seen);
        this.keys.set(seen, (this.keys.get(seen) ?? new Set()).add(key));
      }
    }
    return images;
  }

  /** All that is wrong with the records. */
  faults(records) {
    const changes = records.filter(({ value }) => value && value.payload.op !== 't');
    const imagesOf = (side) => new Set(changes.flatMap((record) => imageOf(record, side) ?? []));
    const [befores, afters] = [imagesOf('before'), imagesOf('after')];
    const streamed = changes
      .map(({ value }) => value.payload)
      .filter(({ op }) => op !== 'r')
      .map(({ source, op, before, after }) => stringify([source, op, before, after]));
    const list = (fault, rows, isFaulty) =>
      [...rows].filter(isFaulty).map((row) => `${fault}: ${row.slice(0, 600)}`);
    return [
      ...changes
        .filter((record) => !this.hasRightKey(record))
        .map(({ topic, key }) => `wrong key: ${topic} ${stringify(key?.payload)}`),
      ...(new Set(streamed).size < streamed.length ? ['a change was delivered twice'] : []),
      ...list('never existed', [...befores, ...afters], (row) => !this.possible.has(row)),
      ...list('rolled back', afters, (row) => this.undone.has(row) && !this.written.has(row)),
      ...list('not delivered', this.required, (row) => !afters.has(row)),
      ...list('old image not delivered', this.removed, (row) => !befores.has(row)),
    ];
  }

  hasRightKey(record) {
    const { key, value } = record;
    const side = value.payload.after ? 'after' : 'before';
    const allowed = this.keys.get(imageOf(record, side));
    const names = key?.schema.fields.map(({ field }) => field) ?? [];
    return (
      (!allowed || allowed.has('') || allowed.has(names.join())) &&
      names.every((name) => stringify(key.payload[name]) === stringify(value.payload[side][name]))
    );
  }
}
