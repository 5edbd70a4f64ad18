import fs from 'node:fs';
import path from 'node:path';
import { condaPackages } from '../install/conda.js';
import { Child } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { LOOPBACK, freePort } from '../support/ports.js';
import { until } from '../support/until.js';
import { writePemFiles } from './pem-files.js';

const VERSION = '4.2.5';
const NODE = 'test@localhost';
/** Where an Erlang table file says that no write is half done. */
const DETS_IS_SAVED = 8;

export const RABBITMQ_USER = 'tailrace';
export const RABBITMQ_PASSWORD = 'rabbit-secret-1';

export interface RabbitMq {
  amqpPort: number;
  amqpTlsPort: number;
  streamPort: number;
  streamTlsPort: number;
  caFile: string;
  pid(this: void): number;
  /** Crashes the broker or, given SIGTERM, lets it say goodbye to its clients. */
  kill(this: void, signal?: NodeJS.Signals): Promise<void>;
  /**
   * A node starts its stream coordinator with its first stream, and saves the coordinator's name
   * only a moment later. Killed in between, it never serves those streams again, to any client.
   */
  untilStreamsAreDurable(this: void): Promise<void>;
  /** Starts it on the same ports and data, after a clean shutdown if it still runs. */
  restart(this: void): Promise<void>;
  stop(this: void): Promise<void>;
}

export function installRabbitMq(): Promise<string> {
  return condaPackages(`rabbitmq-${VERSION}`, [`rabbitmq-server=${VERSION}`]);
}

/** One node with the stream plugin. `config` holds more lines for rabbitmq.conf. */
export async function startRabbitMq(config: string[] = []): Promise<RabbitMq> {
  const prefix = await installRabbitMq();
  const dir = tempDir('rabbitmq');
  const { caFile, certFile, keyFile } = await writePemFiles(dir);
  const ports = {
    amqpPort: await freePort(),
    amqpTlsPort: await freePort(),
    streamPort: await freePort(),
    streamTlsPort: await freePort(),
  };
  const settings = [
    `listeners.tcp.1 = ${LOOPBACK}:${ports.amqpPort}`,
    `listeners.ssl.1 = ${LOOPBACK}:${ports.amqpTlsPort}`,
    `stream.listeners.tcp.1 = ${LOOPBACK}:${ports.streamPort}`,
    `stream.listeners.ssl.1 = ${LOOPBACK}:${ports.streamTlsPort}`,
    `stream.advertised_host = ${LOOPBACK}`,
    `distribution.listener.interface = ${LOOPBACK}`,
    `ssl_options.cacertfile = ${caFile}`,
    `ssl_options.certfile = ${certFile}`,
    `ssl_options.keyfile = ${keyFile}`,
    'ssl_options.verify = verify_none',
    `default_user = ${RABBITMQ_USER}`,
    `default_pass = ${RABBITMQ_PASSWORD}`,
    'log.console = true',
    'log.file = false',
    ...config,
  ];
  fs.writeFileSync(path.join(dir, 'rabbitmq.conf'), `${settings.join('\n')}\n`);
  fs.writeFileSync(path.join(dir, 'enabled_plugins'), '[rabbitmq_stream].');
  const env = await environment(prefix, dir);

  // Left to itself, Erlang starts a name server that outlives the broker.
  const epmd = new Child([path.join(prefix, 'bin/epmd'), '-d'], { env });
  await epmd.until('it to listen', () => epmd.stderr.includes('running'));

  let broker: Child;
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    await broker.kill(signal);
  };
  const boot = async () => {
    const program = path.join(prefix, 'lib/rabbitmq/sbin/rabbitmq-server');
    broker = new Child([program], { cwd: dir, env });
    const isUp = () => broker.lines.some((line) => line.includes('Server startup complete'));
    await broker.until('it to start', isUp, { timeoutMs: 120_000 });
  };
  await boot();
  return {
    ...ports,
    caFile,
    pid: () => broker.pid!,
    kill,
    async untilStreamsAreDurable() {
      const file = path.join(dir, 'data', NODE, 'coordination', NODE, 'names.dets');
      await until('the stream coordinator to be saved', () => {
        const names = fs.readFileSync(file);
        return (
          names.includes('rabbit_stream_coordinator') && names.readUInt32BE(DETS_IS_SAVED) === 1
        );
      });
    },
    async restart() {
      await kill('SIGTERM');
      await boot();
    },
    async stop() {
      await kill();
      await epmd.kill('SIGKILL');
      removeDir(dir);
    },
  };
}

async function environment(prefix: string, dir: string): Promise<NodeJS.ProcessEnv> {
  const loopbackOnly = '-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}';
  const noSpinning = '+sbwt none +sbwtdcpu none +sbwtdio none';
  return {
    PATH: `${path.join(prefix, 'bin')}${path.delimiter}${process.env.PATH}`,
    HOME: dir,
    LANG: 'C.UTF-8',
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(await freePort()),
    RABBITMQ_NODENAME: NODE,
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_CONFIG_FILE: path.join(dir, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: path.join(dir, 'enabled_plugins'),
    RABBITMQ_MNESIA_BASE: path.join(dir, 'data'),
    RABBITMQ_LOG_BASE: path.join(dir, 'log'),
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: `${loopbackOnly} ${noSpinning}`,
  };
}
