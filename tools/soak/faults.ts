import { setTimeout as sleep } from 'node:timers/promises';
import type { TcpProxy } from '../servers/proxy.js';
import { signalGroup } from '../support/cleanup.js';
import { until } from '../support/until.js';
import type { Broker } from './brokers/broker.js';
import type { Databases } from './databases.js';
import type { Life } from './life.js';
import { PATIENCE } from './patience.js';
import type { StateDisk } from './state-disk.js';

export interface Fault {
  readonly name: string;
  /** Such a fault is left out of the stretch over which memory is judged. */
  readonly endsGateway?: boolean;
  /** The reason for which a running gateway may exit. */
  readonly explains?: RegExp;
  /** The reason for which one may exit that starts meanwhile. */
  readonly explainsAtStart?: RegExp;
  /** Ends when the fault does. */
  strike(leader: Life, ms: number): Promise<unknown>;
}

interface Targets {
  databases: Databases;
  broker: Broker;
  /** Absent if the state is in the broker, and there is a standby. */
  disk: StateDisk | undefined;
}

const NO_DATABASE = /Cannot reach the database|lacks transactions that have been delivered/;
const NO_BROKER =
  /Cannot open the \w+ sink|Cannot connect to (Pulsar|RabbitMQ)|No broker answers|Check \S+bootstrap\.servers/;
const REPLICA_BEHIND = /lacks transactions that have been delivered/;
const DEPOSED = /has taken over the state/;
const DISK_FULL = /Cannot (save|lock) the state .*(ENOSPC|EFBIG)/;

export function faultsOn({ databases, broker, disk }: Targets): Fault[] {
  const hasStandby = !disk;
  const databaseProxies = databases.both.map(({ proxy }) => proxy);
  const ofDatabase = (name: string, strike: (ms: number) => Promise<unknown>): Fault => ({
    name,
    // With asynchronous replication, the server that is left may lack what was delivered.
    explains: REPLICA_BEHIND,
    explainsAtStart: NO_DATABASE,
    strike: (_, ms) => strike(ms),
  });
  const ofBroker = (name: string, strike: (ms: number) => Promise<unknown>): Fault => ({
    name,
    explainsAtStart: NO_BROKER,
    strike: (_, ms) => strike(ms),
  });

  const faults: Fault[] = [
    { name: 'kill the gateway', endsGateway: true, strike: (leader) => leader.end('SIGKILL') },
    { name: 'stop the gateway', endsGateway: true, strike: (leader) => leader.end('SIGTERM') },
    {
      name: 'freeze the gateway',
      ...(hasStandby && { endsGateway: true, explains: DEPOSED }),
      strike: ({ gateway }, ms) => freeze(gateway.pid!, ms),
    },
    ofDatabase('kill MySQL', async (ms) => {
      const server = databases.captured;
      await server.kill();
      await sleep(ms);
      await server.restart();
    }),
    ofDatabase('freeze MySQL', (ms) => freeze(databases.captured.pid(), ms)),
    ofDatabase('cut MySQL off', (ms) => cut(databaseProxies, ms)),
    ofDatabase('silence MySQL', (ms) => silence(databaseProxies, ms)),
    ofDatabase('promote the replica', (ms) => databases.promote(ms)),
    ofBroker('kill the broker', (ms) => broker.crash(ms)),
    ofBroker('cut the broker off', (ms) => cut([broker.proxy], ms)),
    ofBroker('silence the broker', (ms) => silence([broker.proxy], ms)),
  ];
  const { pid } = broker;
  if (pid) faults.push(ofBroker('freeze the broker', (ms) => freeze(pid(), ms)));
  if (disk) {
    faults.push({
      name: 'fill the state disk',
      endsGateway: true,
      explains: DISK_FULL,
      async strike({ gateway }, ms) {
        const free = await disk.fill(gateway.pid!);
        await until('the gateway to notice the full disk', () => !gateway.running, PATIENCE);
        await sleep(ms);
        free();
      },
    });
  }
  return faults;
}

async function freeze(pid: number, ms: number): Promise<void> {
  signalGroup(pid, 'SIGSTOP');
  await sleep(ms);
  signalGroup(pid, 'SIGCONT');
}

async function cut(proxies: TcpProxy[], ms: number): Promise<void> {
  for (const proxy of proxies) proxy.cut({ refuse: true });
  await sleep(ms);
  for (const proxy of proxies) proxy.resume();
}

/** What was sent meanwhile arrives late, even if its sender has given up on it. */
async function silence(proxies: TcpProxy[], ms: number): Promise<void> {
  for (const proxy of proxies) proxy.stall();
  await sleep(ms);
  for (const proxy of proxies) proxy.resume();
}
