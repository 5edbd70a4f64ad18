// The real command, capturing a table of the MySQL that all sinks share.
import { randomInt } from 'node:crypto';
import fs from 'node:fs';
import { createConnection } from 'mysql2/promise';
import { getProperties } from 'properties-file';
import { inject, onTestFinished } from 'vitest';
import { captureProperties, startGateway } from '../../../tools/gateway.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { projectPath } from '../../../tools/support/project.js';

/** The command ends with `process.exit`, which would hide a handle that a sink left open. */
export const WITHOUT_FORCED_EXIT = ['--import', 'data:text/javascript,process.exit=()=>{}'];

export function exampleProperties(sink) {
  return getProperties(fs.readFileSync(projectPath(`conf/${sink}.properties`)));
}

/** A database with the table `orders (id, n)`, whose topic is `t.<database>.orders`. */
export async function capturedTable(database, sinkProperties) {
  const reply = await fetch(inject('sharedMysql'));
  if (!reply.ok) throw new Error(await reply.text());
  const port = Number(await reply.text());
  const mysql = await createConnection({ host: LOOPBACK, port, user: 'root' });
  onTestFinished(() => mysql.end());
  await mysql.query(`CREATE DATABASE ${database}`);
  await mysql.query(`CREATE TABLE ${database}.orders (id INT PRIMARY KEY, n INT NOT NULL)`);
  const dir = tempDir('gateway');
  const properties = {
    ...sinkProperties,
    ...captureProperties({ port }),
    'debezium.sink.type': sinkProperties['debezium.sink.type'],
    'debezium.source.database.server.id': randomInt(100, 2 ** 31),
    'debezium.source.database.include.list': database,
    'debezium.source.table.include.list': undefined,
    'debezium.source.offset.flush.interval.ms': 0,
  };
  return {
    /** A transaction for each row. */
    async write(rows) {
      const upsert = `INSERT INTO ${database}.orders VALUES (?, ?) ON DUPLICATE KEY UPDATE n = ?`;
      for (const { id, n } of rows) await mysql.query(upsert, [id, n, n]);
    },
    start(options = {}) {
      const gateway = startGateway({ ...options, dir, properties });
      onTestFinished(() => gateway.kill('SIGKILL'));
      return gateway;
    },
  };
}
