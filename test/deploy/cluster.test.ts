import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../tools/gateway.js';
import { startKubernetes } from '../../tools/servers/kubernetes.js';
import { CAPTURE_PASSWORD, CAPTURE_USER, startMysql } from '../../tools/servers/mysql.js';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { CHART, find, helm, JDBC_STORE, preparePod, S, secret } from './chart.js';

const KINDS = {
  Deployment: 'apis/apps/v1/@/deployments',
  PodDisruptionBudget: 'apis/policy/v1/@/poddisruptionbudgets',
  PersistentVolumeClaim: 'api/v1/@/persistentvolumeclaims',
  Secret: 'api/v1/@/secrets',
};

let kubernetes, mysql;
beforeAll(async () => {
  [kubernetes, mysql] = await Promise.all([
    startKubernetes(),
    startMysql({ version: 'mariadb-11.8' }),
  ]);
});
afterAll(() => Promise.all([kubernetes?.stop(), mysql?.stop()]));

/** The release `cdc`, in a namespace of its own that enforces Pod Security's strictest level. */
async function createRelease(name) {
  const labels = {
    'pod-security.kubernetes.io/enforce': 'restricted',
    'pod-security.kubernetes.io/warn': 'restricted',
  };
  await kubernetes.request('/api/v1/namespaces', { metadata: { name, labels } });
  const request = (path, body) =>
    kubernetes.request(`/${path.replace('@', `namespaces/${name}`)}`, body);
  await request(KINDS.Secret, secret('db', { password: CAPTURE_PASSWORD }));
  const call = async (args, values) => {
    const { stderr } = await helm([...args, `--namespace=${name}`], values, kubernetes.kubeconfig);
    expect(stderr).not.toMatch(/warning/i);
    const lists = Object.entries(KINDS).map(async ([kind, path]) =>
      (await request(path)).items.map((item) => ({ ...item, kind })),
    );
    return (await Promise.all(lists)).flat();
  };
  return {
    install: (values) => call(['install', 'cdc', CHART], values),
    upgrade: (values) => call(['upgrade', 'cdc', CHART], values),
    uninstall: () => call(['uninstall', 'cdc']),
    admit: ({ metadata, spec }) =>
      request('api/v1/@/pods?dryRun=All', { metadata: { ...metadata, name: 'pod' }, spec }),
  };
}

const connection = () => ({
  properties: {
    'debezium.sink.type': 'stdout',
    'debezium.format.schemas.enable': false,
    [`${S}database.hostname`]: LOOPBACK,
    [`${S}database.port`]: mysql.port,
    [`${S}database.user`]: CAPTURE_USER,
    [`${S}topic.prefix`]: 'cdc',
  },
  secretProperties: { [`${S}database.password`]: { name: 'db', key: 'password' } },
});

function startPod(objects, pipeline, claims, moreArgs = []) {
  const { container, dir, env } = preparePod(objects, pipeline, claims);
  const gateway = startGateway({ dir, env, args: [...container.args, ...moreArgs] });
  onTestFinished(() => gateway.kill('SIGKILL'));
  return gateway;
}

test('an upgrade rolls only the pipeline that changed, and none leaves its state behind', async () => {
  const release = await createRelease('upgrades');
  const pipeline = (name, id, more = {}) => ({
    name,
    ...more,
    properties: { [`${S}database.server.id`]: id, [`${S}topic.prefix`]: name, ...more.properties },
  });
  const values = (more) => ({
    ...connection(),
    pipelines: [pipeline('a', 1), pipeline('b', 2, more)],
  });
  const templates = (objects) =>
    ['a', 'b'].map((name) => find(objects, 'Deployment', name).spec.template);

  const [a, b] = templates(await release.install(values()));
  expect((await release.admit(a)).kind).toBe('Pod');
  const unconfined = { ...a, spec: { ...a.spec, securityContext: {} } };
  await expect(release.admit(unconfined)).rejects.toThrow('violates PodSecurity');

  const changed = templates(await release.upgrade(values({ properties: { 'x.y': 1 } })));
  expect(changed[0]).toEqual(a);
  expect(changed[1].metadata.annotations).not.toEqual(b.metadata.annotations);

  const standby = values({ replicas: 2, properties: JDBC_STORE });
  for (const moved of [standby, values({ tables: ['shop.b'] })]) {
    await expect(release.upgrade(moved)).rejects.toThrow('b would leave its position behind');
  }
  await release.upgrade({ ...standby, maintenance: ['b'] });
  const shared = await release.upgrade(standby);
  expect(find(shared, 'Deployment', 'b').spec.strategy.type).toBe('RollingUpdate');
  expect(find(shared, 'PodDisruptionBudget', 'b')).toBeDefined();
  const stopped = await release.upgrade({ ...standby, maintenance: ['b'] });
  expect(find(stopped, 'Deployment', 'b').spec.strategy).toEqual({ type: 'Recreate' });
  expect((await release.admit(templates(stopped)[1])).kind).toBe('Pod');

  const left = await release.uninstall();
  expect(find(left, 'Deployment', 'a')).toBeUndefined();
  expect(find(left, 'PersistentVolumeClaim', 'a').metadata.deletionTimestamp).toBeUndefined();
});

test('shares of a database keep its topics, and each has its own state', async () => {
  await mysql.sql(`CREATE DATABASE shop; USE shop;
    CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b (id INT PRIMARY KEY)`);
  const share = async (name, id, more) => ({
    name,
    tables: [`shop\\.${name}`],
    properties: { [`${S}database.server.id`]: id, 'quarkus.http.port': await freePort(), ...more },
  });
  const values = {
    ...connection(),
    // One directory for both, as one shared store would be.
    persistence: { existingClaim: 'shared', accessModes: ['ReadWriteMany'] },
    pipelines: [
      await share('a', 4294967295),
      await share('b', 1000000, { [`${S}include.schema.changes`]: false }),
    ],
  };
  values.properties[`${S}provide.transaction.metadata`] = true;
  values.properties[`${S}heartbeat.interval.ms`] = 1000000;
  const objects = await (await createRelease('shares')).install(values);
  const claims = {};
  const drain = () =>
    Promise.all(
      ['a', 'b'].map(async (name) => {
        const gateway = startPod(objects, name, claims, ['--until-current']);
        if ((await gateway.exited) !== 0) throw gateway.failure('It stopped');
        return gateway.records();
      }),
    );

  await drain();
  await mysql.sql(`USE shop; ALTER TABLE b ADD note TEXT;
    BEGIN; INSERT INTO a VALUES (1); INSERT INTO b VALUES (2, 'x'); COMMIT`);
  const [a, b] = await drain();
  const topics = (records) => new Set(records.map(({ topic }) => topic));
  const own = (name) => [
    `cdc.shop.${name}`,
    `cdc.transaction-${name}`,
    `__debezium-heartbeat.cdc.${name}`,
  ];
  expect(topics(a)).toEqual(new Set(['cdc', ...own('a')]));
  expect(topics(b)).toEqual(new Set(own('b')));
  expect(a.flatMap(({ value }) => value.ddl ?? [])).toEqual(['ALTER TABLE b ADD note TEXT']);
  expect(b.filter(({ value }) => value.op).map(({ value }) => value)).toMatchObject([
    { op: 'c', after: { id: 2, note: 'x' }, source: { name: 'cdc' } },
  ]);
});
