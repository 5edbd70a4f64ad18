import fs from 'node:fs';
import path from 'node:path';
import { aptPackages, unpackedProgram } from '../install/apt.js';
import { cached } from '../install/cache.js';
import { condaPackages } from '../install/conda.js';
import { type Command, run } from '../support/child.js';
import { tempDir } from '../support/cleanup.js';

export const MYSQL_VERSIONS = ['8.4', '8.0', '9', 'mariadb-10.11', 'mariadb-11.8'] as const;

/** Plain `mariadb` is whichever release the machine's own apt sources have. */
export type MysqlVersion = (typeof MYSQL_VERSIONS)[number] | 'mariadb';

export const CAPTURE_USER = 'capture';
export const CAPTURE_PASSWORD = 'capture-secret-1';

const CREATE_CAPTURE_USER = `CREATE USER ${CAPTURE_USER} IDENTIFIED BY '${CAPTURE_PASSWORD}';
GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ${CAPTURE_USER};
`;
const DEBIAN_SUITES: Partial<Record<MysqlVersion, string>> = {
  'mariadb-10.11': 'bookworm',
  'mariadb-11.8': 'trixie',
};
const COMMON_ARGS = ['--no-defaults', ...(process.getuid?.() === 0 ? ['--user=root'] : [])];

interface MysqlInstall {
  /** Starts the server, given a data directory and a port. */
  server: Command;
  /** An initialised data directory, to be copied. */
  template: string;
}

export const isMariadb = (version: MysqlVersion): boolean => version.startsWith('mariadb');

/** `lowerCaseTableNames` is fixed when a data directory is made, so each value has a template. */
export async function installMysql(
  version: MysqlVersion,
  lowerCaseTableNames?: string,
): Promise<MysqlInstall> {
  const { server, initialise } = await (isMariadb(version) ? mariadb(version) : mysql(version));
  const args = lowerCaseTableNames ? [`--lower-case-table-names=${lowerCaseTableNames}`] : [];
  const name = `data-${version}-names-${lowerCaseTableNames ?? 'default'}`;
  const home = await cached(name, async (dir) => {
    const data = path.join(dir, 'data');
    fs.mkdirSync(data, { recursive: true });
    await initialise([...server, `--datadir=${data}`, `--tmpdir=${tempDir()}`, ...args]);
    // Without this file, each copy makes up a server UUID of its own.
    fs.rmSync(path.join(data, 'auto.cnf'), { force: true });
  });
  return { server, template: path.join(home, 'data') };
}

/** The command-line client that goes with a server. */
export async function installMysqlClient(version: MysqlVersion): Promise<Command> {
  if (isMariadb(version)) return unpackedProgram(await mariadbRoot(version), 'usr/bin/mariadb');
  const prefix = await condaPackages(`mysql-client-${version}`, [`mysql-client=${version}`]);
  return [path.join(prefix, 'bin/mysql')];
}

interface Flavour {
  server: Command;
  initialise: (command: Command) => Promise<unknown>;
}

async function mysql(version: MysqlVersion): Promise<Flavour> {
  const prefix = await condaPackages(`mysql-${version}`, [`mysql-server=${version}`]);
  return {
    server: [path.join(prefix, 'bin/mysqld'), ...COMMON_ARGS, '--innodb-redo-log-capacity=16M'],
    initialise(command) {
      const script = path.join(tempDir(), 'init.sql');
      fs.writeFileSync(script, CREATE_CAPTURE_USER);
      return run([...command, '--initialize-insecure', `--init-file=${script}`]);
    },
  };
}

function mariadbRoot(version: MysqlVersion): Promise<string> {
  return aptPackages(version, {
    suite: DEBIAN_SUITES[version],
    packages: ['mariadb-server-core', 'mariadb-client-core'],
    alone: ['mariadb-server'],
  });
}

async function mariadb(version: MysqlVersion): Promise<Flavour> {
  const root = await mariadbRoot(version);
  const program = unpackedProgram(root, 'usr/sbin/mariadbd');
  return {
    server: [...program, ...COMMON_ARGS, `--basedir=${root}/usr`, '--innodb-log-file-size=16M'],
    initialise(command) {
      // The scripts' folder and prefix changed from "mysql" to "mariadb" in version 11.
      const scripts = ['system_tables', 'performance_tables', 'system_tables_data']
        .flatMap((script) => [`mysql/mysql_${script}.sql`, `mariadb/mariadb_${script}.sql`])
        .map((file) => path.join(root, 'usr/share', file))
        .filter((file) => fs.existsSync(file));
      const input = [
        'CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket=NULL;',
        ...scripts.map((file) => fs.readFileSync(file, 'utf8')),
        'FLUSH PRIVILEGES;',
        CREATE_CAPTURE_USER,
      ].join('\n');
      return run([...command, '--bootstrap'], { name: 'mariadbd', input });
    },
  };
}
