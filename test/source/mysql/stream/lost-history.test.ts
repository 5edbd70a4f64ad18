// Servers that accept our GTIDs, and yet would not send all that follows them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';
import { FLAVOURS } from './reader.js';

const SHOP = 'CREATE DATABASE shop; CREATE TABLE shop.t (id INT PRIMARY KEY) ENGINE=MyISAM';
const insert = (id) => `INSERT INTO shop.t VALUES (${id});`;
const idsOf = (records) => records.flatMap(({ value }) => value.after?.id ?? []);

async function start(options) {
  const server = await startMysql(options);
  onTestFinished(() => server.stop());
  return server;
}

test.each(FLAVOURS)(
  'on %s, GTIDs that a power cut lost and the server then gave out again are noticed',
  async (version) => {
    const mysql = await start({ version });
    await mysql.sql(SHOP + ';' + insert(1));
    const [behind, ahead] = [await openCapture(mysql), await openCapture(mysql)];
    await behind.read();
    await ahead.read();
    const { Log_name: file, File_size: synced } = (await mysql.sql('SHOW BINARY LOGS')).at(-1);
    await mysql.sql(`${insert(2)} FLUSH LOCAL TABLES`);
    expect(idsOf(await ahead.read())).toEqual([2]);

    await mysql.kill();
    fs.truncateSync(path.join(mysql.dataDir, file), synced);
    await mysql.restart();
    await mysql.sql(insert(3) + insert(4));
    expect(idsOf(await behind.read())).toEqual([3, 4]);
    await expect(ahead.read().then(idsOf)).rejects.toThrow(/lost the end of .* been delivered/);
  },
);
