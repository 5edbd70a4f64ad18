import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, onTestFinished } from 'vitest';
import { captureProperties, startGateway } from '../../tools/gateway.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { LOOPBACK } from '../../tools/support/ports.js';
import { until } from '../../tools/support/until.js';

export const SERVERS = [
  ['MySQL with GTIDs', {}],
  ['MySQL without GTIDs', { gtids: false }],
  ['MariaDB', { version: 'mariadb-11.8' }],
];

export const CHECKPOINT_FILE = 'offsets.dat.tailrace-t.checkpoint.json';

/** Small waves, each saved at once: the saved position is as far ahead as it can ever be. */
export const EAGER = { 'max.queue.size.in.bytes': 65_536, 'offset.flush.interval.ms': 0 };

/** Lets a tap read the queries. */
export const PLAIN = { 'database.ssl.mode': 'disabled', 'database.allowPublicKeyRetrieval': true };

/** A server for the suite. Each test finds the database `shop` empty. */
export function useMysql(options = {}) {
  const mysql = {};
  beforeAll(async () => {
    const server = await startMysql(options);
    Object.assign(mysql, server, { shop: (sql) => server.sql(sql, 'shop') });
    await server.sql('CREATE DATABASE fixtures; CREATE TABLE fixtures.digits (d INT PRIMARY KEY)');
    await server.sql('INSERT INTO fixtures.digits VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9)');
  });
  beforeEach(() => mysql.sql('DROP DATABASE IF EXISTS shop; CREATE DATABASE shop'));
  afterAll(() => mysql.stop?.());
  return mysql;
}

/** A derived table whose column `n` runs from `from` to `to`. */
export function series(from, to) {
  const places = range(0, String(to - from).length - 1);
  const sum = places.map((place) => `d${place}.d * ${10 ** place}`).join(' + ');
  const tables = places.map((place) => `fixtures.digits d${place}`).join();
  return `(SELECT ${from} + ${sum} AS n FROM ${tables} HAVING n <= ${to}) series`;
}

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);

export const createItems = (name = 'items') =>
  `CREATE TABLE ${name} (id INT PRIMARY KEY, pad LONGTEXT);`;

/** One transaction. */
export const insertItems = (from, to, { size = 200, table = 'items' } = {}) =>
  `INSERT INTO ${table} SELECT n, REPEAT('x', ${size}) FROM ${series(from, to)} ORDER BY n;`;

/** One directory of state, and any number of runs on it. Keys are under `debezium.source.`. */
export class Deployment {
  dir = tempDir('deployment');

  constructor(server, properties = {}) {
    this.properties = {
      ...captureProperties(server),
      ...qualified({ 'database.include.list': 'shop', ...properties }),
    };
  }

  /** With `holdAt`, its output is no longer read after that many records. */
  start(properties = {}, { holdAt, ...options } = {}) {
    const gateway = startGateway({
      dir: this.dir,
      properties: { ...this.properties, ...qualified(properties) },
      onLine: (line) => gateway.lines.push(line) === holdAt && gateway.stdout.pause(),
      ...options,
    });
    if (holdAt === 0) gateway.stdout.pause();
    onTestFinished(() => gateway.kill('SIGKILL'));
    return gateway;
  }

  async stream(properties, options) {
    const gateway = this.start(properties, options);
    await logged(gateway, 'Streaming from');
    return gateway;
  }

  /** Runs with `--until-current` to its end, whatever that is. */
  async attempt(properties, options) {
    const gateway = this.start(properties, { args: ['run', '--until-current'], ...options });
    await ended(gateway);
    return gateway;
  }

  /** The records of a successful run with `--until-current`. */
  async catchUp(properties) {
    const gateway = await this.attempt(properties);
    if (gateway.exitCode !== 0) throw gateway.failure(`Exited with code ${gateway.exitCode}`);
    return gateway.records();
  }

  /** The error of a run that must fail. */
  async refusal(properties) {
    const gateway = await this.attempt(properties);
    if (gateway.exitCode !== 1) throw gateway.failure(`Exited with code ${gateway.exitCode}`);
    return errorOf(gateway);
  }

  /** Runs until it is stuck on its output, somewhat after that many records. */
  async holdAt(count, properties = {}, options = {}) {
    const gateway = this.start({ ...EAGER, ...properties }, { holdAt: count, ...options });
    await gateway.until(`${count} records`, () => gateway.lines.length >= count);
    await standstill(gateway);
    return gateway;
  }

  get position() {
    const file = path.join(this.dir, CHECKPOINT_FILE);
    if (!fs.existsSync(file)) return undefined;
    return JSON.parse(fs.readFileSync(file, 'utf8')).data.position;
  }
}

function qualified(properties) {
  return Object.fromEntries(
    Object.entries(properties).map(([key, value]) => [
      /^(?:debezium|quarkus|tailrace)\./.test(key) ? key : `debezium.source.${key}`,
      value,
    ]),
  );
}

export const ended = (gateway) => gateway.until('its end', () => !gateway.running);

export const logged = (gateway, text) => gateway.until(text, () => gateway.stderr.includes(text));

export const printed = (gateway, count) =>
  gateway.until(`${count} records`, () => gateway.lines.length >= count);

export function logOf(gateway) {
  return gateway.stderr.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}

export const errorOf = (gateway) => logOf(gateway).find(({ level }) => level === 'ERROR')?.message;

/** What a command other than `run` printed as it failed, beside its log. */
export const failureOf = ({ stderr }) => stderr.replace(/^\{.*\n/gm, '').trim();

/** Waits until it has written nothing, to a file or a socket, for several looks in a row. */
export async function standstill(gateway) {
  const written = [];
  await gateway.until('a standstill', () => {
    written.push(/wchar: (\d+)/.exec(fs.readFileSync(`/proc/${gateway.pid}/io`, 'utf8'))[1]);
    return written.at(-8) === written.at(-1);
  });
}

/** The records that it had written whole. */
export async function crash(gateway) {
  await gateway.kill('SIGKILL');
  try {
    JSON.parse(gateway.lines.at(-1));
  } catch {
    gateway.lines.pop();
  }
  return gateway.records();
}

export const idsOf = (records) => records.map(({ key }) => key.id);

export const distinct = (values) => [...new Set(values)];

/** Such as `c1`, `d1` and, for a tombstone, `-1`. */
export const changesOf = (records) => records.map(({ key, value }) => (value?.op ?? '-') + key?.id);

/** The rows that a consumer of one table is left with, in the order of their ids. */
export function replay(records, table = 'items') {
  const rows = new Map();
  for (const { topic, key, value } of records) {
    if (topic !== `t.shop.${table}`) continue;
    if (value?.after) rows.set(key.id, value.after);
    else rows.delete(key.id);
  }
  return [...rows.values()].sort((a, b) => a.id - b.id);
}

export async function proxyTo(server) {
  const proxy = await startProxy(server.port);
  onTestFinished(() => proxy.stop());
  return proxy;
}

/** A proxy that awaits `before` with each thing that a client sends, and then passes it on. */
export async function tap(server, before) {
  const proxy = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ host: LOOPBACK, port: server.port, noDelay: true });
    let turn = Promise.resolve();
    const inTurn = (step) => void (turn = turn.then(step));
    upstream.on('error', () => client.destroy()).pipe(client);
    client.on('error', () => {});
    client.on('close', () => upstream.destroy());
    client.on('data', (bytes) => {
      inTurn(() => before(bytes.toString('latin1'), client));
      inTurn(() => upstream.write(bytes));
    });
  });
  await once(proxy.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => void proxy.close());
  return { port: proxy.address().port };
}

/** A tap that runs `action` just before the first query that contains `text`. */
export function tapOnce(server, text, action) {
  let done;
  return tap(server, (query) => (query.includes(text) ? (done ??= action()) : undefined));
}

/** Leaves the server with only its newest binlog file. */
export async function purgeBinlog(mysql) {
  const newest = (await mysql.sql('SHOW BINARY LOGS')).at(-1).Log_name;
  // The server keeps a file for as long as a reader's thread lingers in it.
  await until('the purge', async () => {
    await killReaders(mysql);
    await mysql.sql(`PURGE BINARY LOGS TO '${newest}'`);
    return (await mysql.sql('SHOW BINARY LOGS')).length === 1;
  });
}

/** The ids of the connections that read the binlog. */
export async function readers(mysql) {
  const threads = await mysql.sql('SHOW PROCESSLIST');
  return threads.filter(({ Command }) => Command.startsWith('Binlog Dump')).map(({ Id }) => Id);
}

export async function killReaders(mysql) {
  for (const id of await readers(mysql)) await mysql.sql(`KILL ${id}`).catch(() => {});
}
