import { createHmac, randomBytes } from 'node:crypto';
import path from 'node:path';
import { QUICK_JVM, jdkProgram } from '../install/java.js';
import { Child, type Command } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { LOOPBACK, freePort } from '../support/ports.js';
import { type Properties, writeProperties } from '../support/properties.js';
import { writePemFiles } from './pem-files.js';
import { installPulsar } from './pulsar-install.js';

export const TOKEN_PLUGIN = 'org.apache.pulsar.client.impl.auth.AuthenticationToken';

const OPENED_PACKAGES = ['java.io', 'java.nio', 'sun.nio.ch', 'sun.net', 'jdk.internal.misc'];

interface PulsarOptions {
  /** Advertised to clients that ask for the listener `proxied`. */
  proxyPort?: number;
  /** Broker settings; they win over the defaults. */
  config?: Properties;
  /** Replaces the quick-starting JVM flags. */
  jvmArgs?: string[];
}

export interface Pulsar {
  port: number;
  url: string;
  tlsUrl: string;
  caFile: string;
  /** A superuser's. */
  token: string;
  /** Calls the admin API, as in `admin('PUT', 'persistent/public/default/a/partitions', 3)`. */
  admin(this: void, method: string, resource: string, body?: unknown): Promise<unknown>;
  pid(this: void): number;
  kill(this: void): Promise<void>;
  /** Crashes it if it still runs, and starts it on the same ports and data. */
  restart(this: void): Promise<void>;
  stop(this: void): Promise<void>;
}

/** A standalone broker that asks for a token, with a plain and a TLS listener. */
export async function startPulsar(options: PulsarOptions = {}): Promise<Pulsar> {
  const dir = tempDir('pulsar');
  const { caFile, certFile, keyFile } = await writePemFiles(dir);
  const [port, tlsPort, webPort] = [await freePort(), await freePort(), await freePort()];
  const url = `pulsar://${LOOPBACK}:${port}`;
  const tlsUrl = `pulsar+ssl://${LOOPBACK}:${tlsPort}`;
  const secret = randomBytes(32);
  const token = signToken('admin', secret);
  const config = writeProperties(path.join(dir, 'broker.conf'), {
    ...STANDALONE,
    brokerServicePort: port,
    brokerServicePortTls: tlsPort,
    webServicePort: webPort,
    internalListenerName: 'direct',
    advertisedListeners: `direct:${url},direct:${tlsUrl},proxied:pulsar://${LOOPBACK}:${options.proxyPort ?? (await freePort())}`,
    tlsCertificateFilePath: certFile,
    tlsKeyFilePath: keyFile,
    tokenSecretKey: `data:;base64,${secret.toString('base64')}`,
    brokerClientAuthenticationParameters: `token:${token}`,
    ...options.config,
  });
  const command: Command = [
    await jdkProgram('java'),
    ...(options.jvmArgs ?? QUICK_JVM),
    '-Xmx512m',
    '-XX:MaxDirectMemorySize=512m',
    '-Djava.net.preferIPv4Stack=true',
    ...OPENED_PACKAGES.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
    '-cp',
    await installPulsar(),
    'org.apache.pulsar.PulsarStandaloneStarter',
    '-c',
    config,
    '-nfw',
    '-nss',
    '--bookkeeper-port',
    String(await freePort()),
  ];

  const admin: Pulsar['admin'] = async (method, resource, body) => {
    const response = await fetch(`http://${LOOPBACK}:${webPort}/admin/v2/${resource}`, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${resource}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  };
  let broker: Child;
  const kill = async () => {
    await broker.kill('SIGKILL');
  };
  const boot = async () => {
    broker = new Child(command, { name: 'Pulsar', cwd: dir });
    const namespaces = () => admin('GET', 'namespaces/public').then(String, () => '');
    await broker.until('it to start', async () => (await namespaces()).includes('public/default'), {
      timeoutMs: 120_000,
      intervalMs: 200,
    });
  };
  await boot();
  return {
    port,
    url,
    tlsUrl,
    caFile,
    token,
    admin,
    pid: () => broker.pid!,
    kill,
    async restart() {
      await kill();
      await boot();
    },
    async stop() {
      await kill();
      removeDir(dir);
    },
  };
}

const STANDALONE: Properties = {
  clusterName: 'standalone',
  bindAddress: LOOPBACK,
  advertisedAddress: LOOPBACK,
  listeningInterface: 'lo',
  allowLoopback: true,
  allowEphemeralPorts: true,
  managedLedgerDefaultEnsembleSize: 1,
  managedLedgerDefaultWriteQuorum: 1,
  managedLedgerDefaultAckQuorum: 1,
  brokerDeleteInactiveTopicsEnabled: false,
  // A topic without a subscription otherwise keeps nothing.
  defaultRetentionTimeInMinutes: -1,
  defaultRetentionSizeInMB: -1,
  loadBalancerEnabled: false,
  diskUsageThreshold: 0.999,
  diskUsageWarnThreshold: 0.99,
  authenticationEnabled: true,
  authenticationProviders: 'org.apache.pulsar.broker.authentication.AuthenticationProviderToken',
  brokerClientAuthenticationPlugin: TOKEN_PLUGIN,
  superUserRoles: 'admin',
};

function signToken(role: string, secret: Buffer): string {
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const claims = `${encode({ alg: 'HS256' })}.${encode({ sub: role })}`;
  return `${claims}.${createHmac('sha256', secret).update(claims).digest('base64url')}`;
}
