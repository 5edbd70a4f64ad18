import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { buildImage, entryProcess } from '../../tools/image/buildah.js';
import { startPulsarMirror } from '../../tools/image/pulsar-mirror.js';
import { startKafka } from '../../tools/servers/kafka.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { projectPath } from '../../tools/support/project.js';
import { readTopic } from '../sinks/kafka/harness.js';

const ADDON = '/opt/tailrace/node_modules/pulsar-client/lib/binding';
const LOAD_ALL = ['node', '/opt/tailrace/dist/src/container/load-all.js'];

let mirror, image, mysql, kafka;
beforeAll(async () => {
  mirror = await startPulsarMirror();
  image = await buildImage({ PULSAR_ADDON_MIRROR: mirror.url });
  const parts = [ADDON, '/opt/tailrace', '/'].map((part) => path.join(image.root, part));
  const sizes = await run(['du', '-smx', '--apparent-size', ...parts]);
  console.log(`MiB, each without those before it:\n${sizes.replaceAll(image.root, '')}`);
  [mysql, kafka] = await Promise.all([startMysql(), startKafka()]);
  await mysql.sql(fs.readFileSync(projectPath('examples/compose/shop.sql'), 'utf8'));
});
afterAll(() => Promise.all([mirror?.stop(), mysql?.stop(), kafka?.stop()]));

/** As Debezium Server's user leaves a volume, at its most private. */
function volume() {
  const dir = tempDir('volume');
  fs.chownSync(dir, 185, 0);
  return dir;
}

/** The compose file's properties, moved to this test's servers. */
async function configVolume(...lines) {
  const dir = volume();
  const properties = [
    fs.readFileSync(projectPath('examples/compose/config/application.properties'), 'utf8'),
    `debezium.source.database.hostname=${LOOPBACK}`,
    `debezium.source.database.port=${mysql.port}`,
    `debezium.sink.kafka.producer.bootstrap.servers=${kafka.bootstrap}`,
    `quarkus.http.host=${LOOPBACK}`,
    `quarkus.http.port=${await freePort()}`,
    ...lines,
  ];
  fs.writeFileSync(path.join(dir, 'application.properties'), properties.join('\n'));
  return dir;
}

async function exec(command, options) {
  const child = image.start(command, options);
  return { code: await child.exited, output: child.lines.join('\n') + child.stderr };
}

const env = { DB_PASSWORD: 'trial-capture' };

test('the build fetches the Pulsar addon, and its check fails without it', async () => {
  expect(mirror.requests).toEqual([expect.stringMatching(/napi-linux-glibc-\w+\.tar\.gz$/)]);
  const { code, output } = await exec(LOAD_ALL, { volumes: { [ADDON]: volume() } });
  expect(output).toContain('pulsar.node');
  expect(code).toBe(1);
});

test("it runs Node 24 as Debezium Server's user, who can write only data and temporary files", async () => {
  const script =
    'id -u; id -g; node --version; find / -xdev -writable ! -type l ! -type c 2>&- | sort';
  const [uid, gid, node, ...writable] = (await exec(['sh', '-c', script])).output.split('\n');
  expect([uid, gid, node.split('.')[0]]).toEqual(['185', '0', 'v24']);
  expect(
    writable.filter((file) => !/^\/(?:debezium\/data|(?:var\/)?tmp|run\/lock)$/.test(file)),
  ).toEqual([]);
  expect(Object.keys(image.config.Volumes)).toEqual(['/debezium/data']);
  expect(image.config.Env).toContain('IMAGE_DEFAULTS=-Dquarkus.http.host=0.0.0.0');
  expect((await exec(['test', '-w', '/debezium/data'], { user: '1000650000:0' })).code).toBe(0);
});

test('it captures MySQL into Kafka, is healthy, stops on SIGTERM and resumes', async () => {
  const port = await freePort();
  const volumes = {
    '/debezium/config': await configVolume(`quarkus.http.port=${port}`),
    '/tmp': volume(),
  };
  const { Entrypoint, Cmd, Healthcheck } = image.config;
  const health = () => exec(Healthcheck.Test.slice(1), { volumes, env });
  const changes = async () => {
    if (!(await kafka.admin.listTopics()).includes('cdc.shop.products')) return [];
    const records = await readTopic(kafka, 'cdc.shop.products');
    return records.map(({ value }) => JSON.parse(value)).map(({ op, after }) => op + after.id);
  };
  const runUntil = async (count) => {
    const gateway = image.start([...Entrypoint, ...Cmd], { volumes, env });
    onTestFinished(() => gateway.kill('SIGKILL'));
    await gateway.until('the stream', () => gateway.stderr.includes('Streaming from'));
    await mysql.sql("INSERT INTO shop.products VALUES (NULL, 'Cup', 1)");
    await gateway.until('the changes', async () => (await changes()).length >= count);
    expect(await health()).toMatchObject({ code: 0, output: expect.stringContaining('UP') });
    expect(await (await fetch(`http://${LOOPBACK}:${port}/`)).text()).toContain('<html');
    const status = await exec(['tailrace', 'status'], { volumes, env });
    expect(status).toMatchObject({ code: 0, output: expect.stringContaining('shop.products') });
    process.kill(entryProcess(gateway, Entrypoint[0]), 'SIGTERM');
    expect(await gateway.exited).toBe(0);
    expect(gateway.stderr).toContain('all that was read is delivered and saved');
  };

  await runUntil(4);
  expect(await health()).toMatchObject({ code: 1 });
  await mysql.sql('UPDATE shop.products SET stock = 0 WHERE id = 2');
  await runUntil(6);
  expect(await changes()).toEqual(['r1', 'r2', 'r3', 'c4', 'u2', 'c5']);
});

test("a sink that is mounted anywhere imports 'tailrace', with the older conf directory", async () => {
  const [plugins, data] = [volume(), volume()];
  fs.copyFileSync(projectPath('examples/folder-sink.mjs'), path.join(plugins, 'sink.mjs'));
  const conf = await configVolume(
    'debezium.sink.type=/plugins/sink.mjs',
    'debezium.sink.folder.path=/out',
    'debezium.source.offset.storage.file.filename=/out/offsets.dat',
  );
  const volumes = { '/debezium/conf': conf, '/out': data, '/plugins': plugins };
  const command = [...image.config.Entrypoint, 'run', '--until-current'];
  const gateway = image.start(command, { volumes, env });
  if ((await gateway.exited) !== 0) throw gateway.failure('It stopped');
  expect(fs.readFileSync(path.join(data, 'cdc.shop.products.jsonl'), 'utf8')).toContain('Kettle');
});
