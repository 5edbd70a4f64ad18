import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loopbackCertificates } from '../../tools/servers/certificates.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { projectPath } from '../../tools/support/project.js';
import { capturedTable } from '../sinks/conformance/command.js';
import { startDelivering } from '../sinks/conformance/in-process.js';
import { startReceiver } from '../sinks/http/receiver.js';
import { change, rowOf, rows } from './harness.js';

const EXAMPLE = projectPath('examples/folder-sink.mjs');
const linesOf = (file) => fs.readFileSync(file, 'utf8').trim().split('\n');

test("one run feeds stdout, an https endpoint and the example of a user's sink", async () => {
  const { caFile, keyStore, keyStorePassword } = await loopbackCertificates();
  const tls = { pfx: fs.readFileSync(keyStore), passphrase: keyStorePassword };
  const receiver = await startReceiver(
    ({ body }) => (rowOf({ value: body }).n === 1 ? 400 : 204),
    tls,
  );
  onTestFinished(receiver.stop);
  const folder = tempDir();
  const table = await capturedTable('fan_out', {
    'debezium.sink.type': `stdout, HTTP, ${EXAMPLE}`,
    'debezium.sink.http.url': receiver.url,
    'debezium.sink.folder.path': folder,
    'debezium.sink.kafka.producer.acks': 'left over',
    'tailrace.delivery.id.header': 'id',
    'tailrace.dead.letter.type': 'file',
    'tailrace.dead.letter.file.path': 'data/letters.jsonl',
  });
  const sent = rows(0, 3);
  await table.write(sent);
  const gateway = table.start({
    args: ['run', '--until-current'],
    env: { NODE_EXTRA_CA_CERTS: caFile },
  });
  await gateway.exited;
  expect(gateway).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Set aside') });

  const printed = gateway.records();
  expect(printed.map(({ value }) => value.after)).toEqual(sent);
  expect(new Set(printed.map(({ headers }) => headers.id)).size).toBe(3);
  expect(receiver.accepted.map(({ body }) => rowOf({ value: body }))).toEqual([sent[0], sent[2]]);
  const written = linesOf(path.join(folder, 't.fan_out.orders.jsonl'));
  expect(written.map((value) => rowOf({ value }))).toEqual(sent);
  const letters = linesOf(path.join(gateway.dir, 'data/letters.jsonl'));
  expect(letters.map((line) => JSON.parse(line))).toMatchObject([
    { sink: 'http', key: '{"id":1}' },
  ]);
});

test('`check` tries every sink and the dead-letter destination', async () => {
  const table = await capturedTable('checked', {
    'debezium.sink.type': `http,${EXAMPLE}`,
    'debezium.sink.http.url': `http://${LOOPBACK}:${await freePort()}`,
    'debezium.sink.folder.path': '.',
    'tailrace.dead.letter.type': EXAMPLE,
    'tailrace.dead.letter.module.path': 'missing',
  });
  const gateway = table.start({ args: ['check'] });
  expect(await gateway.exited).toBe(1);
  const report = gateway.lines.join('\n');
  expect(report).toMatch(/^error +Cannot open the http sink: connect ECONNREFUSED/m);
  expect(report).toMatch(/^ok +The .*folder-sink\.mjs sink is ready/m);
  expect(report).toMatch(/dead-letter sink: ENOENT.*\n.*tailrace\.dead\.letter\.module\.\*/);
});

test.each([
  ['kafak', /must be .*kafka.* or a module of your own: cannot load kafak/],
  ['milvus', /Tailrace has no milvus sink/],
  ['stdout,STDOUT', /names stdout twice/],
  [',', /names no sink/],
  ['commander', /default export of commander is not defineSink/],
])('the type %s is refused', async (type, problem) => {
  await expect(startDelivering({ 'debezium.sink.type': type })).rejects.toThrow(problem);
});

test.each([
  ['has no send', '', /must return an object with open, send and close/],
  ['returns nothing', 'async send() {}', /did not say whether it delivered/],
  [
    "throws another copy's FatalError",
    "send() { throw Object.assign(new Error(), { problem: 'Denied.', remedy: 'Ask.' }); }",
    /^Denied\. Ask\.$/,
  ],
])("a user's sink that %s stops capture", async (_name, send, problem) => {
  const file = path.join(tempDir(), 'sink.mjs');
  const sink = `{ limits: { deliveryTimeoutMs: 0 }, open() {}, close() {}, ${send} }`;
  const options = "{ prefix: 'debezium.sink.mine.', options: {} }";
  fs.writeFileSync(file, `export default { options: ${options}, create: () => (${sink}) };`);
  const error = await startDelivering({ 'debezium.sink.type': file }).then(
    (run) => (run.feed([change({ id: 1, n: 1 })]), run.finish()),
    (refusal) => refusal,
  );
  expect(error.message).toMatch(problem);
});

test.each([
  ['records', '{ records: true }', 1],
  ['both', '{ records: true, bytes: true }', 0],
])('maxwell is refused only by a sink that reads no bytes: %s', async (name, wants, exitCode) => {
  const file = path.join(tempDir(), 'sink.mjs');
  const sink = `{ wants: ${wants}, limits: { deliveryTimeoutMs: 0 }, open() {}, async close() {}, send: () => [] }`;
  const options = "{ prefix: 'debezium.sink.mine.', options: {} }";
  fs.writeFileSync(file, `export default { options: ${options}, create: () => (${sink}) };`);
  const table = await capturedTable(`wants_${name}`, {
    'debezium.sink.type': file,
    'debezium.format.value': 'maxwell',
  });
  await table.write(rows(0, 1));
  const gateway = table.start({ args: ['run', '--until-current'] });
  expect(await gateway.exited).toBe(exitCode);
  expect(gateway.stderr.includes('merges or drops')).toBe(exitCode === 1);
});
