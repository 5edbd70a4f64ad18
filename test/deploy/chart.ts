import fs from 'node:fs';
import path from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import { installHelm } from '../../tools/install/deployment-tools.js';
import { Child } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';

export const CHART = projectPath('helm/tailrace');
export const S = 'debezium.source.';
export const JDBC_STORE = {
  [`${S}offset.storage`]: 'io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore',
};

/** `values` is an object, or the text of a file. Helm never sees this user's own clusters. */
export async function helm(args, values, kubeconfig = '/dev/null') {
  const home = tempDir('helm');
  const file = path.join(home, 'values.yaml');
  fs.writeFileSync(file, typeof values === 'string' ? values : stringify(values ?? {}));
  const inherited = Object.keys(process.env).filter((name) => /^(?:HELM|KUBERNETES)_/.test(name));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: home,
    KUBECONFIG: kubeconfig,
  };
  const child = new Child([await installHelm(), ...args, ...(values ? ['-f', file] : [])], { env });
  if ((await child.exited) !== 0) throw child.failure('It failed');
  return { stdout: child.lines.join('\n'), stderr: child.stderr };
}

/** The objects of a release named `cdc`. */
export async function render(values, ...args) {
  const { stdout } = await helm(['template', 'cdc', CHART, ...args], values);
  return parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
}

export const find = (objects, kind, pipeline = 'main') =>
  objects.find((item) => item.kind === kind && item.metadata.name === `cdc-tailrace-${pipeline}`);

export const secret = (name, texts) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  data: Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
  ),
});

/**
 * Does a kubelet's part for one pod: lays its volumes out under a new root, and resolves its
 * environment. `claims` maps a claim's name to its directory, and gains those that are new.
 */
export function preparePod(objects, pipeline, claims = {}) {
  const { volumes, containers } = find(objects, 'Deployment', pipeline).spec.template.spec;
  const [container] = containers;
  const root = tempDir('pod');
  const dataOf = (name) =>
    objects.find((item) => item.kind === 'Secret' && item.metadata.name === name).data;
  for (const { name, mountPath } of container.volumeMounts) {
    const volume = volumes.find((candidate) => candidate.name === name);
    const dir = path.join(root, mountPath);
    const write = (file, base64) => {
      fs.mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
      fs.writeFileSync(path.join(dir, file), base64, 'base64');
    };
    const claim = volume.persistentVolumeClaim?.claimName;
    fs.mkdirSync(claim ? path.dirname(dir) : dir, { recursive: true });
    if (claim) fs.symlinkSync((claims[claim] ??= tempDir('claim')), dir);
    const files = volume.secret ? dataOf(volume.secret.secretName) : {};
    for (const [file, base64] of Object.entries(files)) write(file, base64);
    for (const { secret: source } of volume.projected?.sources ?? []) {
      for (const item of source.items) write(item.path, dataOf(source.name)[item.key]);
    }
  }
  const env = Object.fromEntries((container.env ?? []).map(({ name, value }) => [name, value]));
  return { container, dir: path.join(root, container.workingDir), env };
}
