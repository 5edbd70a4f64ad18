import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import kafkajs from 'kafkajs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startKafka } from '../../tools/servers/kafka.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { until } from '../../tools/support/until.js';

async function stoppedAfterTest(starting) {
  const server = await starting;
  onTestFinished(server.stop);
  return server;
}

describe('MySQL', () => {
  test('a second server replicates from the first, which keeps its data through a crash', async () => {
    const [source, replica] = await Promise.all(
      [1, 2].map((serverId) => stoppedAfterTest(startMysql({ serverId }))),
    );
    await source.sql('CREATE DATABASE d; CREATE TABLE d.t (id INT); INSERT INTO d.t VALUES (7)');
    await source.kill();
    await source.restart();
    await replica.sql(`CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1',
      SOURCE_PORT=${source.port}, SOURCE_USER='capture', SOURCE_PASSWORD='capture-secret-1',
      SOURCE_SSL=1, SOURCE_AUTO_POSITION=1; START REPLICA`);
    const rows = () => replica.sql('SELECT id FROM d.t').catch(() => []);
    await until('the replicated row', async () => (await rows()).length);
    expect(await rows()).toEqual([{ id: 7 }]);
  });

  test('a server that cannot start fails with its log', async () => {
    await expect(startMysql({ version: 'mariadb-11.8', args: ['--no-such=1'] })).rejects.toThrow(
      "unknown variable 'no-such=1'",
    );
  });
});

test('each secured Kafka listener admits its user, and only with the password', async () => {
  const { secure } = await stoppedAfterTest(startKafka({ secure: true }));
  const ssl = { ca: fs.readFileSync(secure.caFile) };
  const login = (mechanism, password = secure.password) => ({
    mechanism,
    username: secure.username,
    password,
  });
  const brokerCount = async (address, security) => {
    const config = { brokers: [address], logLevel: 0, retry: { retries: 0 }, ...security };
    const admin = new kafkajs.Kafka(config).admin();
    try {
      await admin.connect();
      return (await admin.describeCluster()).brokers.length;
    } finally {
      await admin.disconnect();
    }
  };
  expect(await brokerCount(secure.ssl, { ssl })).toBe(1);
  expect(await brokerCount(secure.saslPlaintext, { sasl: login('scram-sha-256') })).toBe(1);
  expect(await brokerCount(secure.saslSsl, { ssl, sasl: login('scram-sha-512') })).toBe(1);
  expect(await brokerCount(secure.saslSsl, { ssl, sasl: login('plain') })).toBe(1);
  await expect(brokerCount(secure.saslPlaintext, { sasl: login('plain', 'no') })).rejects.toThrow(
    /authentication failed/i,
  );
});

test('the proxy holds bytes back while stalled, and drops connections when cut', async () => {
  const echo = net.createServer((socket) => socket.on('error', () => {}).pipe(socket));
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void echo.close());
  const [proxy, control] = await Promise.all(
    [1, 2].map(() => stoppedAfterTest(startProxy(echo.address().port))),
  );
  const [client, controlClient] = [proxy, control].map(({ port }) =>
    net.connect(port, '127.0.0.1').setEncoding('utf8'),
  );
  const roundTrip = async (socket, text) => socket.write(text) && (await once(socket, 'data'))[0];
  expect(await roundTrip(client, 'one')).toBe('one');

  proxy.stall();
  const held = roundTrip(client, 'two');
  for (let i = 0; i < 5; i++) await roundTrip(controlClient, 'passes');
  expect(client.bytesRead).toBe('one'.length);
  proxy.resume();
  expect(await held).toBe('two');

  expect(proxy.connections).toBe(1);
  proxy.cut();
  await once(client, 'close');
  expect(proxy.connections).toBe(0);
});
