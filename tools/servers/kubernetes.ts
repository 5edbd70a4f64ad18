import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { condaPackages } from '../install/conda.js';
import { Child } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { LOOPBACK, freePort } from '../support/ports.js';
import { writePemFiles } from './pem-files.js';

/** An API server alone: it validates, admits and stores objects, and nothing acts on them. */
interface Kubernetes {
  /** The path of a file that names this server and no other. */
  kubeconfig: string;
  /** GETs a path or, given a body, POSTs it. Throws the server's refusal. */
  request<Result>(this: void, path: string, body?: object): Promise<Result>;
  stop(this: void): Promise<void>;
}

export function installKubernetes(): Promise<string> {
  return condaPackages('kubernetes-1.34', ['kubernetes-server=1.34', 'etcd']);
}

export async function startKubernetes(): Promise<Kubernetes> {
  const bin = path.join(await installKubernetes(), 'bin');
  const dir = tempDir('kubernetes');
  const write = (name: string, content: string | Buffer): string => {
    fs.writeFileSync(path.join(dir, name), content, { mode: 0o600 });
    return path.join(dir, name);
  };
  const port = await freePort();
  const server = `https://${LOOPBACK}:${port}`;
  const clientUrl = `http://${LOOPBACK}:${await freePort()}`;
  const peerUrl = `http://${LOOPBACK}:${await freePort()}`;
  const etcd = new Child([
    `${bin}/etcd`,
    `--data-dir=${dir}/etcd`,
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ]);

  const token = randomUUID();
  const { caFile, certFile, keyFile } = await writePemFiles(dir);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const accountKey = write('accounts.pem', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const apiServer = new Child([
    `${bin}/kube-apiserver`,
    `--etcd-servers=${clientUrl}`,
    `--bind-address=${LOOPBACK}`,
    `--secure-port=${port}`,
    `--advertise-address=${LOOPBACK}`,
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.0.0.0/24',
    `--tls-cert-file=${certFile}`,
    `--tls-private-key-file=${keyFile}`,
    `--token-auth-file=${write('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
    '--anonymous-auth=false',
    `--service-account-issuer=${server}`,
    `--service-account-key-file=${accountKey}`,
    `--service-account-signing-key-file=${accountKey}`,
  ]);

  const ca = fs.readFileSync(caFile);
  const send = async (resource: string, body?: object): Promise<string> => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const sent = https.request(server + resource, { method: body ? 'POST' : 'GET', ca, headers });
    const [response] = (await once(sent.end(JSON.stringify(body)), 'response')) as [
      IncomingMessage,
    ];
    const answer = await text(response);
    if (response.statusCode! >= 300) throw new Error(`${response.statusCode}: ${answer}`);
    return answer;
  };
  await apiServer.until('readiness', () => send('/readyz').catch(() => false), {
    timeoutMs: 180_000,
    intervalMs: 200,
  });

  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority': caFile } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  return {
    kubeconfig: write('kubeconfig', JSON.stringify(kubeconfig)),
    request: async (resource, body) => JSON.parse(await send(resource, body)),
    async stop() {
      await Promise.all([apiServer.kill('SIGKILL'), etcd.kill('SIGKILL')]);
      removeDir(dir);
    },
  };
}
