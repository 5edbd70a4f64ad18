import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../tools/gateway.js';
import { startKubernetes } from '../../tools/servers/kubernetes.js';
import { CAPTURE_PASSWORD, CAPTURE_USER, startMysql } from '../../tools/servers/mysql.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { CHART, find, helm, JDBC_STORE, preparePod, render, S, secret } from './chart.js';

const KINDS = {
  Deployment: 'apis/apps/v1/@/deployments',
  PodDisruptionBudget: 'apis/policy/v1/@/poddisruptionbudgets',
  PersistentVolumeClaim: 'api/v1/@/persistentvolumeclaims',
  Secret: 'api/v1/@/secrets',
};
const CATCH_UP = ['run', '--until-current'];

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

/** Pods share this machine's network, so each gets a port of its own. */
async function startPod(objects, pipeline, { claims, args } = {}) {
  const { container, dir, env } = preparePod(objects, pipeline, claims);
  const port = await freePort();
  env.QUARKUS_HTTP_PORT = String(port);
  const gateway = startGateway({ dir, env, args: args ?? container.args });
  onTestFinished(() => gateway.kill('SIGKILL'));
  const get = (path) => fetch(`http://${LOOPBACK}:${port}${path}`).catch(() => undefined);
  const passes = async (probe) => (await get(container[`${probe}Probe`].httpGet.path))?.ok;
  return Object.assign(gateway, { get, passes });
}

async function exec(objects, pipeline, args, claims) {
  const gateway = await startPod(objects, pipeline, { claims, args });
  if ((await gateway.exited) !== 0) throw gateway.failure('It stopped');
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
  const share = (name, id, more) => ({
    name,
    tables: [`shop\\.${name}`],
    properties: { [`${S}database.server.id`]: id, ...more },
  });
  const values = {
    ...connection(),
    // One directory for both, as one shared store would be.
    persistence: { existingClaim: 'shared', accessModes: ['ReadWriteMany'] },
    pipelines: [
      share('a', 4294967295),
      share('b', 1000000, { [`${S}include.schema.changes`]: false }),
    ],
  };
  values.properties[`${S}provide.transaction.metadata`] = true;
  values.properties[`${S}heartbeat.interval.ms`] = 1000000;
  const objects = await (await createRelease('shares')).install(values);
  const claims = {};
  const drain = () =>
    Promise.all(
      ['a', 'b'].map(async (name) => (await exec(objects, name, CATCH_UP, claims)).records()),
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

test('a standby passes the probes and takes over, and maintenance can set the position', async () => {
  await mysql.sql('CREATE DATABASE meta; CREATE DATABASE mill; CREATE TABLE mill.t (id INT KEY)');
  const source = await startProxy(mysql.port);
  onTestFinished(() => source.stop());
  const values = { ...connection(), replicas: 2 };
  Object.assign(values.properties, JDBC_STORE, {
    [`${S}offset.storage.jdbc.connection.url`]: `jdbc:mysql://${LOOPBACK}:${mysql.port}/meta`,
    [`${S}offset.storage.jdbc.connection.user`]: 'root',
    [`${S}database.port`]: source.port,
    [`${S}database.server.id`]: 5401,
    [`${S}database.include.list`]: 'mill',
    [`${S}include.schema.changes`]: false,
  });
  const release = await createRelease('standby');
  const objects = await release.install(values);
  const startReady = async () => {
    const pod = await startPod(objects, 'main');
    for (const probe of ['startup', 'readiness', 'liveness']) {
      await pod.until(`the ${probe} probe`, () => pod.passes(probe));
    }
    return pod;
  };
  const ids = (pod) => pod.records().map(({ key }) => key.id);

  const leader = await startReady();
  await leader.until('the stream', () => leader.stderr.includes('Streaming from'));
  const standby = await startReady();
  expect(await leader.kill('SIGTERM')).toBe(0);
  const { position } = JSON.parse(
    (await exec(objects, 'main', ['position', '--json'])).lines.join(''),
  );
  await mysql.sql('INSERT INTO mill.t VALUES (1)');
  await standby.until('the row', () => ids(standby).includes(1));

  source.cut({ refuse: true });
  await standby.until('the outage', async () => !(await standby.passes('readiness')));
  expect(await standby.passes('liveness')).toBe(true);
  const monitored = await render({ serviceMonitor: { enabled: true } });
  const [{ path }] = monitored.find(({ kind }) => kind === 'ServiceMonitor').spec.endpoints;
  expect(await (await standby.get(path)).text()).toMatch(/^tailrace_ready\{.*\} 0$/m);
  await standby.kill('SIGTERM');
  source.resume();

  const stopped = await release.upgrade({ ...values, maintenance: ['main'] });
  await exec(stopped, 'main', ['position', 'set', position, '--yes']);
  expect(ids(await exec(objects, 'main', CATCH_UP))).toEqual([1]);
});
