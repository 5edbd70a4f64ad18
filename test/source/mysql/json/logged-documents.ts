// A table of JSON documents on a real server, and the cells that its binlog holds for them.
import fs from 'node:fs';
import path from 'node:path';
import { startMysql } from '../../../../tools/servers/mysql.js';

const FORMAT_DESCRIPTION = 15;
const TABLE_MAP = 19;
const WRITE_ROWS = 30;
const UPDATE_ROWS = 31;
const PARTIAL_UPDATE_ROWS = 39;

/** An event for one row of `docs`, whose columns are an INT and a JSON. */
function readRow(type, event) {
  let at = type === WRITE_ROWS ? 31 : 32;
  const readImage = () => {
    const start = at + 9;
    at = start + event.readUInt32LE(start - 4);
    return event.subarray(start, at);
  };
  if (type === WRITE_ROWS) return { after: readImage() };
  const before = readImage();
  const isPartial = type === PARTIAL_UPDATE_ROWS && event[at++] === 1 && event[at++] === 1;
  return isPartial ? { before, diffs: readImage() } : { before, after: readImage() };
}

/** The last event of each type. */
function eventsIn(bytes) {
  const events = new Map();
  for (let at = 0; at < bytes.length;) {
    events.set(bytes[at + 4], bytes.subarray(at, (at += bytes.readUInt32LE(at + 9))));
  }
  return events;
}

export async function startDocuments(version) {
  // Checksums and GTIDs would get in the way of replaying an edited event.
  const args = [
    '--binlog-row-value-options=PARTIAL_JSON',
    '--binlog-checksum=NONE',
    '--gtid-mode=OFF',
  ];
  const server = await startMysql({ version, args });
  const connection = await server.connect();
  await connection.query(`
    SET sql_mode = '';
    CREATE DATABASE shop;
    USE shop;
    CREATE TABLE docs (id INT PRIMARY KEY, doc JSON NOT NULL)`);
  const [logs] = await connection.query('SHOW BINARY LOGS');
  const file = fs.openSync(path.join(server.dataDir, logs.at(-1).Log_name));
  const format = readEventsFrom(4).get(FORMAT_DESCRIPTION);
  let events;
  let id = 0;

  function readEventsFrom(position) {
    const bytes = Buffer.alloc(fs.fstatSync(file).size - position);
    fs.readSync(file, bytes, 0, bytes.length, position);
    return eventsIn(bytes);
  }

  /** Gives the logged cells, if the row changed, and `text`: what SELECT now says. */
  async function change(statement) {
    const position = fs.fstatSync(file).size;
    await connection.query(statement);
    const [[{ text }]] = await connection.query(
      `SELECT CAST(doc AS BINARY) AS text FROM shop.docs WHERE id = ${id}`,
    );
    events = readEventsFrom(position);
    const type = [WRITE_ROWS, UPDATE_ROWS, PARTIAL_UPDATE_ROWS].find((type) => events.has(type));
    return { ...(type && readRow(type, events.get(type))), text: text.toString() };
  }

  return {
    connection,
    insert: (expression) => change(`INSERT IGNORE INTO shop.docs VALUES (${++id}, ${expression})`),
    /** Of the row inserted last. */
    update: (expression) => change(`UPDATE shop.docs SET doc = ${expression} WHERE id = ${id}`),
    /** Makes the last insert again from its logged cell, which the caller may have edited. */
    async replayInsert() {
      const rows = events.get(WRITE_ROWS);
      rows.writeInt32LE(++id, 32);
      await connection.query(`BINLOG '${format.toString('base64')}'`);
      return change(`BINLOG '${Buffer.concat([events.get(TABLE_MAP), rows]).toString('base64')}'`);
    },
    async stop() {
      fs.closeSync(file);
      await connection.end();
      await server.stop();
    },
  };
}
