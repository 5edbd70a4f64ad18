import fs from 'node:fs';
import path from 'node:path';
import { type Connection, type RowDataPacket, createConnection } from 'mysql2/promise';
import { Child, type Command } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { LOOPBACK, freePort } from '../support/ports.js';
import { IS_UNDER_TEST } from '../support/under-test.js';
import { type MysqlVersion, installMysql, isMariadb } from './mysql-install.js';

export { CAPTURE_PASSWORD, CAPTURE_USER, MYSQL_VERSIONS } from './mysql-install.js';
export type { MysqlVersion };

/** They halve the work of a start, and leave the data in the page cache, which outlives a kill. */
const QUICK_MYSQL = [
  '--performance-schema=OFF',
  '--innodb-flush-method=nosync',
  '--innodb-use-native-aio=OFF',
  '--innodb-log-writer-threads=OFF',
];

export interface MysqlOptions {
  version?: MysqlVersion;
  /** MariaDB always logs GTIDs. */
  gtids?: boolean;
  /** A replica needs another than its source's. */
  serverId?: number;
  /** Server options; they win over the defaults. */
  args?: string[];
}

export interface MysqlServer {
  version: MysqlVersion;
  port: number;
  /** Holds the binlogs and, on MySQL, the generated `ca.pem`. */
  dataDir: string;
  pid(this: void): number;
  /** Connects as root, with several statements allowed in a query. */
  connect(this: void, database?: string): Promise<Connection>;
  /** Runs statements as root on a connection of their own, and returns what mysql2 makes of them. */
  sql<Result = RowDataPacket[]>(this: void, text: string, database?: string): Promise<Result>;
  /** Crashes the server or, given SIGTERM, shuts it down. Its data stays. */
  kill(this: void, signal?: NodeJS.Signals): Promise<void>;
  /** Starts it on the same port and data, after a clean shutdown if it still runs. */
  restart(this: void, moreArgs?: string[]): Promise<void>;
  /** Ends the server and removes its data. */
  stop(this: void): Promise<void>;
}

export async function startMysql(options: MysqlOptions = {}): Promise<MysqlServer> {
  const { version = '8.4', gtids = true, serverId = 1, args = [] } = options;
  const lowerCase = /--lower.case.table.names=(\d)/.exec(args.join(' '))?.[1];
  const install = await installMysql(version, lowerCase);
  const dir = tempDir('mysql');
  const dataDir = path.join(dir, 'data');
  await fs.promises.cp(install.template, dataDir, { recursive: true });
  const port = await freePort();
  const command: Command = [
    ...install.server,
    `--datadir=${dataDir}`,
    `--tmpdir=${dir}`,
    `--socket=${dir}/socket`,
    `--bind-address=${LOOPBACK}`,
    `--port=${port}`,
    `--server-id=${serverId}`,
    '--log-bin=binlog',
    '--character-set-server=utf8mb4',
    '--default-time-zone=+00:00',
    '--innodb-buffer-pool-size=64M',
    // Written at each commit but never synced: that survives a killed server, which is all we need.
    '--sync-binlog=0',
    '--innodb-flush-log-at-trx-commit=2',
    ...(isMariadb(version) ? ['--binlog-format=ROW'] : mysqlArgs(gtids)),
    ...args,
  ];

  let child: Child;
  const connect = async (database?: string) => {
    const connection = await createConnection({
      host: LOOPBACK,
      port,
      user: 'root',
      database,
      multipleStatements: true,
      charset: 'utf8mb4',
    });
    // Killing the server under an idle connection must not crash the caller; its next query fails.
    return connection.on('error', () => {});
  };
  const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
    await child.kill(signal);
  };
  const boot = async (moreArgs: string[] = []) => {
    child = new Child([...command, ...moreArgs], { name: `Database server ${version}` });
    const connection = await child.until('a connection', () => connect().catch(() => undefined));
    await connection.end();
  };
  await boot();

  return {
    version,
    port,
    dataDir,
    pid: () => child.pid!,
    connect,
    kill,
    async sql<Result>(text: string, database?: string) {
      const connection = await connect(database);
      try {
        return (await connection.query(text))[0] as Result;
      } finally {
        await connection.end().catch(() => connection.destroy());
      }
    },
    async restart(moreArgs) {
      await kill('SIGTERM');
      await boot(moreArgs);
    },
    async stop() {
      await kill();
      removeDir(dir);
    },
  };
}

function mysqlArgs(gtids: boolean): string[] {
  return [
    '--mysqlx=0',
    ...(IS_UNDER_TEST ? QUICK_MYSQL : []),
    ...(gtids ? ['--gtid-mode=ON', '--enforce-gtid-consistency=ON'] : ['--gtid-mode=OFF']),
  ];
}
