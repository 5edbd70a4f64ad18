import { setTimeout as sleep } from 'node:timers/promises';
import { type MysqlServer, startMysql } from '../servers/mysql.js';
import { startProxy, type TcpProxy } from '../servers/proxy.js';
import { LOOPBACK } from '../support/ports.js';
import { until } from '../support/until.js';
import { PATIENCE } from './patience.js';

const SERVER_ARGS = ['--max-binlog-size=4M', '--relay-log-recovery=ON'];

/** The gateway reaches it through the proxy; the writers and the other server do not. */
type Database = MysqlServer & { proxy: TcpProxy };

/** A primary and its replica. */
export class Databases {
  private constructor(
    public primary: Database,
    public replica: Database,
  ) {}

  static async start(): Promise<Databases> {
    const databases = new Databases(...(await Promise.all([startDatabase(1), startDatabase(2)])));
    await databases.replicate();
    return databases;
  }

  get both(): Database[] {
    return [this.primary, this.replica];
  }

  get hostnames(): string {
    return this.both.map(({ proxy }) => `${LOOPBACK}:${proxy.port}`).join();
  }

  /** The one that the gateway is reading. */
  get captured(): Database {
    return this.replica.proxy.connections > this.primary.proxy.connections
      ? this.replica
      : this.primary;
  }

  /** Waits until the replica has all that the primary has now. */
  async untilReplicated(): Promise<void> {
    const executed = await until(
      "the primary's GTIDs",
      () => valueOn(this.primary, '@@gtid_executed'),
      PATIENCE,
    );
    const hasAll = `GTID_SUBSET('${String(executed)}', @@gtid_executed)`;
    await until('the replica to catch up', () => valueOn(this.replica, hasAll), PATIENCE);
  }

  /** Loses no transaction, as under semi-synchronous replication. The old primary rejoins. */
  async promote(downMs: number): Promise<void> {
    const { primary: former, replica: promoted } = this;
    await former.sql('SET GLOBAL super_read_only = ON');
    await this.untilReplicated();
    await former.kill();
    await promoted.sql('STOP REPLICA; RESET REPLICA ALL');
    [this.primary, this.replica] = [promoted, former];
    await sleep(downMs);
    await former.restart();
    await this.replicate();
  }

  private async replicate(): Promise<void> {
    await this.replica.sql(`
      CHANGE REPLICATION SOURCE TO SOURCE_HOST='${LOOPBACK}', SOURCE_PORT=${this.primary.port},
        SOURCE_USER='root', SOURCE_AUTO_POSITION=1, SOURCE_CONNECT_RETRY=1,
        SOURCE_RETRY_COUNT=100000;
      START REPLICA`);
  }
}

async function startDatabase(serverId: number): Promise<Database> {
  const server = await startMysql({ serverId, args: SERVER_ARGS });
  return { ...server, proxy: await startProxy(server.port) };
}

/** Undefined while the server is down. */
async function valueOn(server: MysqlServer, expression: string): Promise<unknown> {
  const rows = await server.sql(`SELECT ${expression} AS value`).catch(() => []);
  return rows[0]?.value;
}
