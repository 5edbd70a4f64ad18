import { beforeAll, expect, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';
import { collectGarbage } from '../../../garbage.js';

let server;

beforeAll(async () => {
  server = await startMysql();
  return server.stop;
});

test('tables with the same columns share their fields, which go once no table has them', async () => {
  await server.sql(
    'CREATE DATABASE d; USE d; CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b LIKE a',
  );
  const { source } = await openCapture(server, { 'database.include.list': 'd' });
  let saved;
  const rowFieldsAfter = async (sql) => {
    await server.sql(sql, 'd');
    const { signal } = new AbortController();
    const options = { signal, untilCurrent: true, onSnapshotProgress: () => {} };
    const found = [];
    for await (const { records, checkpoint } of source.read(saved, options)) {
      for (const { valueSchema } of records) {
        const after = valueSchema.fields.find(({ name }) => name === 'after');
        if (after) found.push(new WeakRef(after.schema.fields));
      }
      saved = checkpoint ?? saved;
    }
    return found;
  };
  await rowFieldsAfter('DO 0');

  // The versions around the first DDL are kept, for rewinding.
  await rowFieldsAfter("ALTER TABLE a COMMENT 'first'");

  const [ofA, ofB] = await rowFieldsAfter(
    'ALTER TABLE a ADD m INT; ALTER TABLE b ADD m INT; INSERT INTO a VALUES (1, 1); INSERT INTO b VALUES (1, 1)',
  );
  expect(ofA.deref().map(({ name }) => name)).toEqual(['id', 'm']);
  expect(ofB.deref() === ofA.deref()).toBe(true);

  await rowFieldsAfter(
    'ALTER TABLE a ADD n INT; ALTER TABLE b ADD n INT; INSERT INTO a VALUES (2, 2, 2)',
  );
  const isKept = () => collectGarbage().then(() => ofA.deref() !== undefined);
  // The connection that read them may still be closing.
  await expect.poll(isKept, { timeout: 10_000 }).toBe(false);
});
