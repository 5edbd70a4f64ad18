// Real events, logged with no checksums and then cut short or changed at random.
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeColumns } from '../../../../src/source/mysql/binlog/column-metadata.js';
import { unpackTransaction } from '../../../../src/source/mysql/binlog/compression.js';
import { EventParser } from '../../../../src/source/mysql/binlog/event-parser.js';
import { EventType, HEADER_SIZE } from '../../../../src/source/mysql/binlog/event.js';
import { RowsEvent } from '../../../../src/source/mysql/binlog/rows-event.js';
import { readColumns } from '../../../../src/source/mysql/binlog/table-map.js';
import { TransactionGrouper } from '../../../../src/source/mysql/binlog/transactions.js';
import { WireType } from '../../../../src/source/mysql/binlog/wire-types.js';
import { prepareZstd } from '../../../../src/source/mysql/binlog/zstd.js';
import { startMysql } from '../../../../tools/servers/mysql.js';

const WORK = `
  INSERT INTO t VALUES (1, 'é', 1.5, 'b', JSON_ARRAY(1, REPEAT('j', 60)), REPEAT('x', 40), NULL);
  BEGIN; SAVEPOINT s; UPDATE t SET doc = JSON_SET(doc, '$[0]', 2); COMMIT;
  XA START 'x'; DELETE FROM t; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x';
  ALTER TABLE t COMMENT 'changed';`;
const PACKED = {
  8.4: `SET binlog_row_value_options = PARTIAL_JSON; ${WORK}
    SET binlog_transaction_compression = ON, gtid_next = 'AUTOMATIC:tag'; ${WORK}`,
  'mariadb-11.8': `${WORK} SET GLOBAL log_bin_compress = ON, log_bin_compress_min_len = 10; ${WORK}`,
};

async function loggedEvents(version) {
  const args = ['--binlog-checksum=NONE', '--binlog-row-metadata=FULL'];
  const mysql = await startMysql({ version, args });
  try {
    await mysql.sql(`CREATE DATABASE shop; USE shop;
      CREATE TABLE t (id INT KEY, a CHAR(3), b DECIMAL(5,2), c ENUM('a', 'b'), doc JSON, e BLOB, f TIME(3));
      ${PACKED[version]}`);
    const file = fs.readFileSync(path.join(mysql.dataDir, 'binlog.000001'));
    const events = [];
    for (let at = 4; at < file.length; at += events.at(-1).length) {
      events.push(file.subarray(at, at + file.readUInt32LE(at + 9)));
    }
    return events;
  } finally {
    await mysql.stop();
  }
}

function countRows({ event, map }, isMariaDb) {
  const { columns } = describeColumns(readColumns(map), isMariaDb);
  const rows = new RowsEvent(event, {
    widths: columns.map(({ width }) => width),
    jsonColumns: columns.flatMap(({ type }, index) => (type === WireType.json ? [index] : [])),
  });
  let count = 0;
  for (; rows.hasMore; count++) {
    const first = rows.next();
    if (rows.op === 'u') rows.nextAfter(first);
  }
  return count;
}

function read(buffers, flavour) {
  const parser = new EventParser();
  const grouper = new TransactionGrouper({
    traits: { flavour, version: 110_800, lowerCaseTableNames: 0, charset: 'utf8mb4' },
    charsets: { byCollation: new Map([[8, 'latin1']]) },
    captures: () => true,
  });
  let rows = 0;
  for (const buffer of buffers) {
    const outer = parser.parse({ buffer, start: 0, end: buffer.length });
    if (!outer) continue;
    const isPacked = outer.type === EventType.transactionPayload;
    for (const event of isPacked ? unpackTransaction(outer) : [outer]) {
      for (const change of grouper.add(event)?.changes ?? []) {
        if (change.map) rows += countRows(change, flavour === 'mariadb');
      }
    }
  }
  return rows;
}

/** Its header states its new size, so that the damage gets past the first check. */
function mutate(event, { cut, edits }) {
  const copy = Buffer.from(event.subarray(0, HEADER_SIZE + (cut ?? event.length)));
  for (const [at, value] of edits) copy[at % copy.length] = value;
  copy.writeUInt32LE(copy.length, 9);
  return copy;
}

test.each(Object.keys(PACKED))(
  'a damaged event of %s is read or refused in words',
  async (version) => {
    const flavour = version.startsWith('mariadb') ? 'mariadb' : 'mysql';
    const [events] = await Promise.all([loggedEvents(version), prepareZstd()]);
    expect(read(events, flavour)).toBe(6);

    const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0xfc, 0xfd, 0xfe, 0xff));
    const damage = fc.record({
      victim: fc.nat(events.length - 1),
      cut: fc.option(fc.nat(120), { freq: 2 }),
      edits: fc.array(fc.tuple(fc.nat(9999), byte), { maxLength: 3 }),
    });
    const complaints = new Set();
    for (const each of fc.sample(fc.noBias(damage), { seed: 1, numRuns: 4000 })) {
      try {
        read(events.with(each.victim, mutate(events[each.victim], each)), flavour);
      } catch (error) {
        const cause = error.cause ?? error;
        complaints.add(`${cause.name}: ${cause.message.replace(/\d+/g, 'N')}`);
      }
    }
    expect(complaints.size).toBeGreaterThan(8);
    expect([...complaints].filter((text) => /^(?:Type|Range)Error/.test(text))).toEqual([]);
  },
);
