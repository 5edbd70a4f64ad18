import { expect, onTestFinished, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';

const REFUSAL = 'is a replica that does not log what it replicates';

test('a MariaDB replica with the default log_slave_updates is refused, at a failover too', async () => {
  const mysql = await startMysql({ version: 'mariadb-11.8' });
  onTestFinished(() => mysql.stop());
  await mysql.sql('CREATE DATABASE shop; CREATE TABLE shop.t (id INT PRIMARY KEY)');
  const capture = await openCapture(mysql);
  const errors = async () =>
    (await capture.check()).findings.filter(({ level }) => level === 'error');
  expect(await errors()).toEqual([]);
  await capture.read();

  // The same address now leads to another server, which has all that was delivered.
  await mysql.restart(['--server-id=2']);
  await mysql.sql(
    `CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_PORT=${mysql.port}; START REPLICA SQL_THREAD`,
  );
  expect(await errors()).toMatchObject([{ problem: expect.stringContaining(REFUSAL) }]);
  await expect(capture.read()).rejects.toThrow(REFUSAL);
});
