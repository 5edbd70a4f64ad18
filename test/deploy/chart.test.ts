import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadSettings } from '../../src/config/load.js';
import { projectPath } from '../../tools/support/project.js';
import { CHART, find, helm, JDBC_STORE, preparePod, render, S, secret } from './chart.js';

const pipeline = (name, id, prefix, more = {}) => ({
  name,
  ...more,
  properties: { [`${S}database.server.id`]: id, [`${S}topic.prefix`]: prefix, ...more.properties },
});
const NO_DDL = { [`${S}include.schema.changes`]: false };
const shares = (first, second, properties = NO_DDL) => ({
  properties,
  pipelines: [pipeline('a', 1, 'p', { tables: first }), pipeline('b', 2, 'p', { tables: second })],
});

/** What the product reads in the pod, of the keys that start with `prefix`. */
function read(objects, prefix, name = 'main') {
  const { dir, env } = preparePod(objects, name);
  return loadSettings({ cwd: dir, env }).readRest(prefix);
}

test('the defaults pass the linter, and make one pod on a volume that is kept', async () => {
  expect((await helm(['lint', '--strict', CHART])).stdout).toContain('0 chart(s) failed');
  const objects = await render();
  expect(objects.map(({ kind }) => kind).join(' ')).toBe(
    'ServiceAccount Secret PersistentVolumeClaim Service Deployment',
  );
  const { spec } = find(objects, 'Deployment');
  expect(spec).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
  const { version } = JSON.parse(fs.readFileSync(projectPath('package.json'), 'utf8'));
  expect(spec.template.spec.containers[0]).toMatchObject({
    image: `tailrace:${version}`,
    securityContext: { readOnlyRootFilesystem: true },
  });
  const { annotations } = find(objects, 'PersistentVolumeClaim').metadata;
  expect(annotations['helm.sh/resource-policy']).toBe('keep');
  expect(find(objects, 'Service').spec.publishNotReadyAddresses).toBe(true);
});

test("the Kafka store's topic is part of the state that an upgrade must keep", async () => {
  const properties = {
    [`${S}topic.prefix`]: 'p',
    [`${S}offset.storage`]: 'org.apache.kafka.connect.storage.KafkaOffsetBackingStore',
    [`${S}offset.storage.topic`]: 'offsets',
  };
  const { annotations } = find(await render({ properties }), 'Deployment').metadata;
  expect(annotations['tailrace/state']).toBe('p in the kafka store, beside the topic offsets');
});

test('the values in the manual render', async () => {
  const page = fs.readFileSync(projectPath('docs/deployment.md'), 'utf8');
  const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(1);
  for (const [, values] of examples) expect(await render(values)).not.toEqual([]);
});

describe('properties', () => {
  test('reach the product as they were written', async () => {
    const values = String.raw`
env: [{ name: HOST, value: db }]
properties:
  x.million: 1000000
  x.id: 4294967295
  x.safe: 9007199254740991
  x.quoted: '18446744073709551615'
  x.negative: -1
  x.zero: 0
  x.off: false
  x.empty: ''
  x.word: 'null'
  x.regex: 'shop\.t\d+\\ \u00e9'
  x.lines: "one\ntwo\r\n\tthree\n"
  x.spaces: '  a  '
  x.marks: '# "a": <b> & ''c'' = {{ .Release.Name }} %s $(HOST) $1'
  x.text: "Zürich 東京 😀 \u0085\u2028\u007f\u0001"
  x.list: ['a{1,3}', 2000000, true]
  'x.odd key:=é': 1
  x.reference: '@{HOST}:@{x.million}:@{UNSET:other} $@{topic}'
`.replaceAll('@', '$');
    expect(
      read(await render(values, '--set', 'properties.x\\.set=9007199254740993'), 'x.'),
    ).toEqual({
      million: '1000000',
      id: '4294967295',
      safe: '9007199254740991',
      quoted: '18446744073709551615',
      set: '9007199254740993',
      negative: '-1',
      zero: '0',
      off: 'false',
      empty: '',
      word: 'null',
      regex: String.raw`shop\.t\d+\\ ` + '\\u00e9',
      lines: 'one\ntwo\r\n\tthree\n',
      spaces: '  a  ',
      marks: `# "a": <b> & 'c' = {{ .Release.Name }} %s $(HOST) $1`,
      text: 'Zürich 東京 😀 \u0085\u2028\u007f\u0001',
      list: 'a{1\\,3},2000000,true',
      'odd key:=é': '1',
      reference: 'db:1000000:other ${topic}',
    });
  });

  test("are a pipeline's own over the shared, with secrets read as they are", async () => {
    const login = { name: 'db', key: 'password' };
    const objects = await render({
      properties: { 'x.kept': 1, 'x.changed': 1, 'x.removed': 1 },
      secretProperties: { 'x.password': login, 'x.again': login, 'x.open': login, 'x.no': login },
      files: { 'ca.pem': 'é\n' },
      pipelines: [
        {
          name: 'main',
          properties: { 'x.changed': false, 'x.removed': null, 'x.open': 'plain' },
          secretProperties: { 'x.no': null },
        },
      ],
    });
    const password = 'pa$$${word}\\ ';
    objects.push(secret('db', { password }));
    const expected = { kept: '1', changed: 'false', open: 'plain', password, again: password };
    expect(read(objects, 'x.')).toEqual(expected);
    const { dir } = preparePod(objects, 'main');
    expect(fs.readFileSync(path.join(dir, 'config/ca.pem'), 'utf8')).toBe('é\n');
  });

  test('of a share name its state, heartbeats and transactions, unless the user does', async () => {
    const values = shares(['s\\.a', 's\\.c'], ['s\\.b']);
    values.pipelines[0].properties['tailrace.pipeline.name'] = 'p';
    const objects = await render(values);
    expect(read(objects, S, 'a')).toMatchObject({
      'table.include.list': 's\\.a,s\\.c',
      'topic.heartbeat.name': '__debezium-heartbeat.p.a',
      'topic.transaction': 'transaction-a',
    });
    const names = ['a', 'b'].map((name) => read(objects, 'tailrace.pipeline.', name).name);
    expect(names).toEqual(['p', 'p.b']);
  });
});

test('a shared store has standbys, a budget and no volume; maintenance stops them', async () => {
  const objects = await render({
    properties: JDBC_STORE,
    replicas: 2,
    maintenance: ['b'],
    pipelines: [
      pipeline('a', 1, 'a'),
      pipeline('b', 2, 'b'),
      pipeline('c', 3, 'c', { replicas: 0 }),
    ],
  });
  const [a, b, c] = ['a', 'b', 'c'].map((name) => find(objects, 'Deployment', name).spec);
  expect(a).toMatchObject({ replicas: 2, strategy: { rollingUpdate: { maxUnavailable: 0 } } });
  expect(find(objects, 'PodDisruptionBudget', 'a').spec.selector).toEqual(a.selector);
  expect(objects.map(({ kind }) => kind)).not.toContain('PersistentVolumeClaim');
  expect(b).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
  expect(b.template.spec.containers[0].command).toContain('sleep');
  expect(b.template.spec.containers[0].livenessProbe).toBeUndefined();
  expect(c.replicas).toBe(0);
  expect(find(objects, 'PodDisruptionBudget', 'c')).toBeUndefined();
});

test("the project's alert rules become a resource, unchanged", async () => {
  const file = projectPath('monitoring/alerts.yaml');
  const objects = await render({}, '--set-file', `alertRules.file=${file}`);
  const { spec } = objects.find(({ kind }) => kind === 'PrometheusRule');
  expect(spec).toEqual(parse(fs.readFileSync(file, 'utf8')));
});

test('the monitor selects the services, and the account takes a cloud identity', async () => {
  const annotations = { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::000000000000:role/cdc' };
  const objects = await render({
    properties: { 'quarkus.http.port': 9000 },
    serviceMonitor: { enabled: true },
    serviceAccount: { annotations },
    persistence: { existingClaim: 'debezium-data' },
    podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: null },
  });
  const [monitor, account] = ['ServiceMonitor', 'ServiceAccount'].map((kind) =>
    objects.find((item) => item.kind === kind),
  );
  const service = find(objects, 'Service');
  expect(service.metadata.labels).toMatchObject(monitor.spec.selector.matchLabels);
  expect(service.spec.ports[0].name).toBe(monitor.spec.endpoints[0].port);
  expect(account.metadata.annotations).toEqual(annotations);
  const pod = find(objects, 'Deployment').spec.template.spec;
  expect(pod.containers[0].ports).toEqual([{ name: 'http', containerPort: 9000 }]);
  expect(pod.serviceAccountName).toBe(account.metadata.name);
  expect(pod.securityContext).not.toHaveProperty('runAsUser');
  expect(pod.volumes).toContainEqual({
    name: 'data',
    persistentVolumeClaim: { claimName: 'debezium-data' },
  });
  expect(find(objects, 'PersistentVolumeClaim')).toBeUndefined();
});

const two = (first, second) => ({ pipelines: [first, second] });
const named = { properties: { 'tailrace.pipeline.name': 'p' } };
const letters = { 'tailrace.dead.letter.type': 'file', 'tailrace.dead.letter.file.path': 'data/l' };
const transactions = { [`${S}provide.transaction.metadata`]: true, [`${S}topic.transaction`]: 't' };

test.each([
  ['2 replicas on the file store', { replicas: 2 }],
  ['3 replicas on the file store', { pipelines: [{ name: 'a', replicas: 3 }] }],
  [
    'only one node can mount',
    { replicas: 2, properties: JDBC_STORE, persistence: { enabled: true } },
  ],
  ['would lose /debezium/data/offsets.dat', { persistence: { enabled: false } }],
  ['Pipeline a would lose', { pipelines: [{ name: 'a', persistence: { enabled: false } }] }],
  [
    'would lose /tmp/o',
    { properties: { [`${S}offset.storage.file.filename`]: 'data/../../tmp/o' } },
  ],
  ['would lose /debezium/data/l', { properties: { ...JDBC_STORE, ...letters } }],
  ['written out', { properties: { [`${S}offset.storage`]: '${STORE}' } }],
  ['since the probes use it', { properties: { 'quarkus.http.port': 0 } }],
  ['sets DEBEZIUM_SOURCE_TOPIC_PREFIX', { env: [{ name: 'DEBEZIUM_SOURCE_TOPIC_PREFIX' }] }],
  ['sets quarkus.http.port', { env: [{ name: 'quarkus.http.port' }] }],
  ['sets %prod.quarkus.http.port', { properties: { '%prod.quarkus.http.port': 1 } }],
  ['Put the value of big in quotes', 'properties: { big: 9007199254740993 }'],
  ['Put the value of version in quotes', 'properties: { version: 1.10 }'],
  ['debezium holds a map', { properties: { debezium: { sink: { type: 'kafka' } } } }],
  ['Two pipelines are named a', two(pipeline('a', 1, 'p'), pipeline('a', 2, 'q'))],
  ['server.id 1000000', two(pipeline('a', 1000000, 'p'), pipeline('b', '1000000', 'q'))],
  ['topic.prefix p', two(pipeline('a', 1, 'p'), pipeline('b', 2, 'p', { tables: ['s.b'] }))],
  ['Pipeline b needs', two(pipeline('a', 1, 'p'), { name: 'b' })],
  ['state under the name p', two(pipeline('a', 1, 'p'), pipeline('b', 2, 'q', named))],
  ['both mount the claim c', { ...shares(['s.a'], ['s.b']), persistence: { existingClaim: 'c' } }],
  ...['debezium.sink.kafka.producer.transactional.id', 'tailrace.delivery.checkpoint.topic'].map(
    (key) => [`the same ${key}`, shares(['s.a'], ['s.b'], { ...NO_DDL, [key]: 'one' })],
  ),
  ['both capture s\\.Orders', shares(['s\\.Orders'], ['s\\.order.*'])],
  ['publish each DDL statement', shares(['s.a'], ['s.b'], {})],
  ['with a part of its count', shares(['s.a'], ['s.b'], { ...NO_DDL, ...transactions })],
  ['Keep `tables`', shares(['s.a'], ['s.b'], { [`${S}table.include.list`]: 's.c' })],
  ['/pipelines/0/tables', shares([], ['s.b'])],
  ['the pipelines are: main', { maintenance: ['mian'] }],
  ['pass --set-file', { alertRules: { file: 'monitoring/alerts.yaml' } }],
  ['replicaCount', { replicaCount: 2 }],
  ['application.properties', { files: { 'application.properties': '' } }],
])('it refuses: %s', async (message, values) => {
  await expect(render(values)).rejects.toThrow(message);
});
