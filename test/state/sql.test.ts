import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { startMysql } from '../../tools/servers/mysql.js';
import {
  POSTGRESQL_PASSWORD,
  POSTGRESQL_USER,
  startPostgresql,
} from '../../tools/servers/postgresql.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { until } from '../../tools/support/until.js';
import { LONG_LEASE, SHORT_LEASE } from './suite/harness.js';
import { describeStore } from './suite/suite.js';

const J = 'debezium.source.offset.storage.jdbc.connection.';
const checkpoint = { position: 1, schemas: ['a'] };
const NARROW = { [`${J}user`]: 'narrow', [`${J}password`]: 'narrow-secret-1' };

const onMysql = (version) => async () => {
  const server = await startMysql({
    version,
    args: ['--max-allowed-packet=128K', '--autocommit=0'],
  });
  await server.sql(`CREATE DATABASE meta; CREATE USER narrow IDENTIFIED BY 'narrow-secret-1';
    CREATE TABLE meta.debezium_offset_storage (id INT);
    GRANT ALL ON meta.debezium_offset_storage TO narrow`);
  return serviceOf(server, {
    sql: (text) => server.sql(`SET autocommit = 1; ${text}`, 'meta').then((results) => results[1]),
    url: (port) => `jdbc:mysql://127.0.0.1:${port}/meta`,
    login: { [`${J}user`]: 'root' },
    asText: 'CAST(content AS CHAR)',
  });
};

async function onPostgresql() {
  const server = await startPostgresql();
  await server.sql("CREATE USER narrow PASSWORD 'narrow-secret-1'");
  return serviceOf(server, {
    sql: server.sql,
    url: (port) => `jdbc:postgresql://127.0.0.1:${port}/postgres`,
    login: { [`${J}user`]: POSTGRESQL_USER, [`${J}password`]: POSTGRESQL_PASSWORD },
    asText: "convert_from(content, 'UTF8')",
  });
}

async function serviceOf(server, { sql, url, login, asText }) {
  const proxy = await startProxy(server.port);
  const rows = (pipeline, part) =>
    `WHERE pipeline = '${pipeline}' AND name ${part === 'head' ? '=' : '<>'} 'checkpoint'`;
  return {
    sql,
    rows,
    proxy,
    dataDir: server.dataDir,
    properties: () => ({
      'debezium.source.offset.storage': 'io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore',
      [`${J}url`]: url(proxy.port),
      ...login,
    }),
    remove: (pipeline, part) => sql(`DELETE FROM tailrace_state ${rows(pipeline, part)}`),
    async rewriteHead(pipeline, edit) {
      const [{ head }] = await sql(
        `SELECT ${asText} AS head FROM tailrace_state ${rows(pipeline, 'head')}`,
      );
      const hex = Buffer.from(edit(head)).toString('hex');
      const bytes = url(0).includes('mysql') ? `x'${hex}'` : `'\\x${hex}'`;
      await sql(`UPDATE tailrace_state SET content = ${bytes} ${rows(pipeline, 'head')}`);
    },
    schemasVersion: (pipeline) =>
      sql(`SELECT DISTINCT name FROM tailrace_state ${rows(pipeline, 'schemas')}`),
    stop: () => Promise.all([proxy.stop(), server.stop()]),
  };
}

function describeTables(context) {
  const { open, lead, load } = context;
  const sql = (text) => context.service.sql(text);

  test('old schemas are removed, and a missing part is damage', async () => {
    const { service, pipeline } = context;
    const store = await lead();
    await store.save(checkpoint);
    await store.save({ position: 2, schemas: randomBytes(400_000).toString('hex') });
    expect(await service.schemasVersion(pipeline)).toHaveLength(1);
    await sql(`DELETE FROM tailrace_state ${service.rows(pipeline, 'schemas')} AND part = 1`);
    await expect(load()).rejects.toThrow('its schemas are incomplete');
  });

  test('a leader fills tables again that were dropped under it', async () => {
    const store = await lead(SHORT_LEASE);
    await store.save(checkpoint);
    await sql('DROP TABLE tailrace_state, tailrace_lease');
    expect(await until('the state', () => load())).toEqual(checkpoint);
  });

  test('a check creates no table', async () => {
    await sql('DROP TABLE IF EXISTS tailrace_state, tailrace_lease');
    expect(await (await open()).check()).toEqual([]);
    for (const table of ['tailrace_state', 'tailrace_lease'])
      await expect(sql(`SELECT 1 FROM ${table}`)).rejects.toThrow(/exist/);
  });

  test('an account that may not create tables is given SQL that is enough', async () => {
    await sql('DROP TABLE IF EXISTS tailrace_state, tailrace_lease');
    const { remedy } = await (await open(NARROW)).check().catch((error) => error);
    await sql(remedy.split('run: ')[1].replaceAll('<account>', 'narrow'));
    const store = await lead({ ...NARROW, ...LONG_LEASE });
    for (const position of [1, 2]) await store.save({ position, schemas: [position] });
    expect(await load()).toEqual({ position: 2, schemas: [2] });
    await sql('REVOKE DELETE ON tailrace_state FROM narrow');
    await expect((await open(NARROW)).check()).rejects.toThrow('GRANT SELECT, INSERT');
    const stranger = await open({ ...NARROW, [`${J}password`]: 'wrong-secret-1' });
    await expect(stranger.load()).rejects.toThrow(
      'Check the debezium.source.offset.storage.jdbc.*',
    );
  });
}

function describeMysql(context) {
  describeTables(context);

  test('a position past max_allowed_packet is refused by name', async () => {
    const saving = (await context.lead()).save({ ...checkpoint, position: 'x'.repeat(200_000) });
    await expect(saving).rejects.toThrow('max_allowed_packet');
  });

  test('a check finds missing rights and a read-only server, also before the tables exist', async () => {
    const { sql } = context.service;
    await sql('DROP TABLE IF EXISTS tailrace_state, tailrace_lease');
    await sql('GRANT SELECT, INSERT, UPDATE, DELETE ON meta.* TO narrow');
    await expect((await context.open(NARROW)).check()).rejects.toThrow('CREATE command denied');
    await sql('GRANT ALL ON meta.* TO narrow');
    await (await context.open(NARROW)).check();
    onTestFinished(() => sql('SET GLOBAL read_only = 0'));
    await sql('SET GLOBAL read_only = 1');
    await expect((await context.open(NARROW)).check()).rejects.toThrow(/read.only/);
    await context.lead();
    await expect((await context.open(NARROW)).check()).rejects.toThrow(/read.only/);
  });
}

describeStore('MySQL', onMysql('8.4'), {
  more(context) {
    describeMysql(context);

    test('TLS is verified as the URL asks', async () => {
      const url = `${context.properties()[`${J}url`]}?sslMode=VERIFY_CA`;
      const loadFrom = async (address) => (await context.open({ [`${J}url`]: address })).load();
      await expect(loadFrom(url)).rejects.toThrow('certificate');
      expect(
        await loadFrom(`${url}&sslrootcert=${context.service.dataDir}/ca.pem`),
      ).toBeUndefined();
    });
  },
});
describeStore('MariaDB', onMysql('mariadb-11.8'), { more: describeMysql });
describeStore('PostgreSQL', onPostgresql, { more: describeTables });
