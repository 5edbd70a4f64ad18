import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { captureProperties, kafkaProperties } from '../../tools/gateway.js';
import { startKafka } from '../../tools/servers/kafka.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { projectPath } from '../../tools/support/project.js';
import { writeProperties } from '../../tools/support/properties.js';
import { until } from '../../tools/support/until.js';

// What `npm test` exports would tie an inner npm to this checkout and its compiler.
const env = {
  npm_config_local_prefix: undefined,
  PATH: process.env.PATH.split(path.delimiter)
    .filter((dir) => !dir.includes('node_modules'))
    .join(path.delimiter),
  // pulsar-client's download and its fallback build both fail at once, which an install must survive.
  npm_config_pulsar_binary_host_mirror: `http://${LOOPBACK}:${await freePort()}/`,
  npm_config_nodedir: tempDir('no-headers'),
};
const QUICKLY = ['--prefer-offline', '--no-audit', '--no-fund'];

let mysql, kafka, repository;

beforeAll(async () => {
  [mysql, kafka, repository] = await Promise.all([startMysql(), startKafka(), commitWorkingTree()]);
});
afterAll(() => Promise.all([mysql?.stop(), kafka?.stop()]));

/** A copy, because packing rebuilds dist/, which other tests are running. */
async function commitWorkingTree() {
  const cwd = tempDir('repository');
  const list = ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const file of (await run(list, { cwd: projectPath() })).split('\0')) {
    if (file && fs.existsSync(projectPath(file)))
      fs.cpSync(projectPath(file), path.join(cwd, file));
  }
  const settings = ['user.name=test', 'user.email=test@localhost', 'commit.gpgsign=false'];
  const git = (...args) => run(['git', ...settings.flatMap((s) => ['-c', s]), ...args], { cwd });
  await git('init');
  await git('add', '.');
  await git('commit', '--message=Working tree');
  return cwd;
}

async function installFromTarball() {
  fs.symlinkSync(projectPath('node_modules'), path.join(repository, 'node_modules'));
  const prefix = tempDir('global');
  await run(['npm', 'pack', '--pack-destination', prefix], { cwd: repository, env });
  const [tarball] = fs.readdirSync(prefix);
  await run(['npm', 'install', ...QUICKLY, '--global', '--prefix', prefix, `./${tarball}`], {
    cwd: prefix,
    env,
  });
  return path.join(prefix, 'bin/tailrace');
}

async function installFromGit() {
  const cwd = tempDir('project');
  fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
  await run(['npm', 'install', ...QUICKLY, `git+${pathToFileURL(repository).href}`], { cwd, env });
  return path.join(cwd, 'node_modules/.bin/tailrace');
}

async function consume(topic, count) {
  const values = [];
  const consumer = kafka.client.consumer({ groupId: topic, maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ message }) => values.push(JSON.parse(message.value)),
  });
  await until(`${count} records`, () => values.length >= count).finally(() =>
    consumer.disconnect(),
  );
  return values;
}

test.concurrent.each([
  ['tarball', installFromTarball],
  ['git', installFromGit],
])('installed from %s, the command streams MySQL into Kafka', async (database, install) => {
  const tailrace = await install();
  const cwd = tempDir('job');
  writeProperties(path.join(cwd, 'config/application.properties'), {
    ...captureProperties(mysql),
    ...kafkaProperties(kafka),
    'debezium.source.database.include.list': database,
  });
  const catchUp = () => run([tailrace, 'run', '--until-current'], { cwd, env });

  await mysql.sql(`CREATE DATABASE ${database}; USE ${database};
    CREATE TABLE notes (id INT PRIMARY KEY, body TEXT); INSERT INTO notes VALUES (1, 'old')`);
  await catchUp();
  await mysql.sql("UPDATE notes SET body = 'new'", database);
  await catchUp();

  expect(await consume(`t.${database}.notes`, 2)).toMatchObject([
    { op: 'r', after: { id: 1, body: 'old' } },
    { op: 'u', before: { id: 1, body: 'old' }, after: { id: 1, body: 'new' } },
  ]);
});
