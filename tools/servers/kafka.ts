import fs from 'node:fs';
import path from 'node:path';
import kafkajs, { type Admin, type Kafka } from 'kafkajs';
import { cached } from '../install/cache.js';
import { QUICK_JVM, jdkProgram, mavenClassPath } from '../install/java.js';
import { Child, type Command, run } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { LOOPBACK, freePort } from '../support/ports.js';
import { type Properties, writeProperties } from '../support/properties.js';
import { loopbackCertificates } from './certificates.js';
import {
  ADD_SCRAM_USERS,
  SASL_PASSWORD,
  SASL_USER,
  secureListeners,
  securityConfig,
} from './kafka-security.js';

const VERSION = '4.4.0';
const CLUSTER_ID = 'dGFpbHJhY2UtdGVzdGluZw';

interface KafkaOptions {
  /** Each is also a controller, so of three only one may be down at a time. */
  brokers?: number;
  /** Adds SSL, SASL_PLAINTEXT and SASL_SSL listeners, with PLAIN and both SCRAM mechanisms. */
  secure?: boolean;
  /** Broker settings; they win over the defaults. */
  config?: Properties;
  /** Replaces the quick-starting JVM flags. */
  jvmArgs?: string[];
}

export interface KafkaBroker {
  id: number;
  /** Its plaintext listener. */
  address: string;
  /** Holds a folder for each partition. */
  logDir: string;
  /** Crashes the broker or, given SIGTERM, lets it hand over its partitions first. */
  kill(this: void, signal?: NodeJS.Signals): Promise<void>;
  /** Starts it on the same ports and data, after a clean shutdown if it still runs. */
  restart(this: void): Promise<void>;
  pid(this: void): number;
  /** For SIGSTOP and SIGCONT. */
  signal(this: void, signal: NodeJS.Signals): void;
}

/** The bootstrap servers of each secured listener, and what a client needs to use them. */
export interface KafkaSecurity {
  ssl: string;
  saslPlaintext: string;
  saslSsl: string;
  caFile: string;
  username: string;
  password: string;
}

export interface KafkaCluster {
  /** The plaintext listeners, separated by commas. */
  bootstrap: string;
  client: Kafka;
  /** Already connected. */
  admin: Admin;
  brokers: KafkaBroker[];
  secure?: KafkaSecurity;
  stop(this: void): Promise<void>;
}

/** Returns the class path of the broker and of Kafka's command-line tools. */
export function installKafka(): Promise<string> {
  return mavenClassPath(`kafka-${VERSION}`, {
    artifacts: [
      `org.apache.kafka:kafka_2.13:${VERSION}`,
      `org.apache.kafka:kafka-tools:${VERSION}`,
      'org.slf4j:slf4j-simple:1.7.36',
    ],
  });
}

export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  const { brokers: count = 1, secure = false, jvmArgs = [...QUICK_JVM, '-Xmx512m'] } = options;
  const java: Command = [await jdkProgram('java'), ...jvmArgs, '-cp', await installKafka()];
  const certificates = secure ? await loopbackCertificates() : undefined;
  const dir = tempDir('kafka');
  const nodes = await Promise.all(Array.from({ length: count }, (_, i) => planNode(i + 1, secure)));
  const addresses = (listener: string) => nodes.map((node) => node.listeners[listener]).join();

  const brokers = await Promise.all(
    nodes.map(async (node) => {
      const data = path.join(dir, String(node.id));
      fs.cpSync(await emptyStorage(java, node, secure), data, { recursive: true });
      const config = writeProperties(`${data}.properties`, {
        ...nodeConfig(node, nodes),
        'log.dirs': data,
        ...(certificates && securityConfig(certificates)),
        ...options.config,
      });
      return startBroker(node, data, [...java, 'kafka.Kafka', config]);
    }),
  );

  process.env.KAFKAJS_NO_PARTITIONER_WARNING = '1';
  const bootstrap = addresses('PLAINTEXT');
  const client = new kafkajs.Kafka({
    brokers: bootstrap.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
    retry: { retries: 30, initialRetryTime: 50, maxRetryTime: 1000 },
  });
  const admin = client.admin();
  await admin.connect();

  return {
    bootstrap,
    client,
    admin,
    brokers,
    secure: certificates && {
      ssl: addresses('SSL'),
      saslPlaintext: addresses('SASL_PLAINTEXT'),
      saslSsl: addresses('SASL_SSL'),
      caFile: certificates.caFile,
      username: SASL_USER,
      password: SASL_PASSWORD,
    },
    async stop() {
      await admin.disconnect();
      await Promise.all(brokers.map((broker) => broker.kill()));
      removeDir(dir);
    },
  };
}

interface KafkaNode {
  id: number;
  listeners: { PLAINTEXT: string; CONTROLLER: string } & Record<string, string>;
}

async function planNode(id: number, secure: boolean): Promise<KafkaNode> {
  const listeners = {
    PLAINTEXT: `${LOOPBACK}:${await freePort()}`,
    CONTROLLER: `${LOOPBACK}:${await freePort()}`,
    ...(secure && (await secureListeners())),
  };
  return { id, listeners };
}

/** A formatted log directory, to be copied. It names the node, but none of its ports or peers. */
async function emptyStorage(java: Command, node: KafkaNode, secure: boolean): Promise<string> {
  const name = `data-kafka-${VERSION}-node-${node.id}-${secure ? 'scram' : 'plain'}`;
  const home = await cached(name, (dir) => {
    const config = writeProperties(path.join(dir, 'format.properties'), {
      ...nodeConfig(node, [node]),
      'log.dirs': path.join(dir, 'data'),
    });
    const format = ['format', '-t', CLUSTER_ID, '-c', config, ...(secure ? ADD_SCRAM_USERS : [])];
    return run([...java, 'kafka.tools.StorageTool', ...format], { name: 'Kafka storage tool' });
  });
  return path.join(home, 'data');
}

function nodeConfig({ id, listeners }: KafkaNode, nodes: KafkaNode[]): Properties {
  const replicas = Math.min(nodes.length, 3);
  return {
    'process.roles': 'broker,controller',
    'node.id': id,
    'controller.quorum.voters': nodes.map((n) => `${n.id}@${n.listeners.CONTROLLER}`).join(),
    'controller.listener.names': 'CONTROLLER',
    listeners: Object.entries(listeners)
      .map(([name, address]) => `${name}://${address}`)
      .join(),
    'listener.security.protocol.map': Object.keys(listeners)
      .map((name) => `${name}:${name === 'CONTROLLER' ? 'PLAINTEXT' : name}`)
      .join(),
    'default.replication.factor': replicas,
    'offsets.topic.replication.factor': replicas,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    'log.segment.delete.delay.ms': 100,
    'log.cleaner.dedupe.buffer.size': 4 << 20,
    // A killed broker loses its partitions, and may register again, after the session timeout.
    'broker.heartbeat.interval.ms': 250,
    'broker.session.timeout.ms': 4000,
  };
}

async function startBroker(
  node: KafkaNode,
  logDir: string,
  command: Command,
): Promise<KafkaBroker> {
  let child: Child;
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    await child.kill(signal);
  };
  const boot = async () => {
    child = new Child(command, { name: `Kafka broker ${node.id}` });
    await child.until('it to start', () => child.stderr.includes('Kafka Server started'), {
      timeoutMs: 120_000,
    });
  };
  await boot();
  return {
    id: node.id,
    address: node.listeners.PLAINTEXT,
    logDir,
    kill,
    pid: () => child.pid!,
    signal: (signal) => child.signal(signal),
    async restart() {
      await kill('SIGTERM');
      await boot();
    },
  };
}
