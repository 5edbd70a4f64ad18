import fs from 'node:fs';
import path from 'node:path';
import { Client } from 'pg';
import { condaPackages } from '../install/conda.js';
import { Child, run, type Command } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { freePort, LOOPBACK } from '../support/ports.js';

export const POSTGRESQL_USER = 'copier';
export const POSTGRESQL_PASSWORD = 'postgres-secret-1';

interface PostgresqlServer {
  port: number;
  /** On a connection of its own to the database `postgres`, with every value as text. */
  sql(this: void, text: string): Promise<Record<string, string | null>[]>;
  /** Kills it, and starts it again on the same port and data. */
  crash(this: void): Promise<void>;
  stop(this: void): Promise<void>;
}

export const installPostgresql = (): Promise<string> =>
  condaPackages('postgresql-18', ['postgresql=18']);

export async function startPostgresql(): Promise<PostgresqlServer> {
  const bin = path.join(await installPostgresql(), 'bin');
  const [dir, port] = [tempDir('postgresql'), await freePort()];
  const data = path.join(dir, 'data');
  const command = (program: string, ...args: string[]): Command => {
    const plain = [path.join(bin, program), '-D', data, ...args] as const;
    // It refuses to run as root; in a user namespace it is nobody, with our access to files.
    return process.getuid?.() === 0
      ? ['unshare', '--map-user=65534', '--map-group=65534', ...plain]
      : plain;
  };
  const passwordFile = path.join(dir, 'password');
  fs.writeFileSync(passwordFile, POSTGRESQL_PASSWORD);
  const login = ['-U', POSTGRESQL_USER, '--pwfile', passwordFile, '-A', 'scram-sha-256'];
  await run(command('initdb', ...login, '-E', 'UTF8', '--no-locale', '--no-sync'));

  const sql: PostgresqlServer['sql'] = async (text) => {
    const types = { getTypeParser: () => String } as never;
    const account = { user: POSTGRESQL_USER, password: POSTGRESQL_PASSWORD, database: 'postgres' };
    const client = new Client({ host: LOOPBACK, port, ...account, types }).on('error', () => {});
    try {
      await client.connect();
      return (await client.query<Record<string, string | null>>(text)).rows;
    } finally {
      await client.end();
    }
  };
  let child: Child;
  const boot = async () => {
    const settings = ['fsync=off', 'timezone=UTC', 'dynamic_shared_memory_type=mmap'].flatMap(
      (each) => ['-c', each],
    );
    child = new Child(command('postgres', '-h', LOOPBACK, '-p', `${port}`, '-k', '', ...settings), {
      name: 'PostgreSQL',
    });
    await child.until('a connection', () => sql('SELECT 1').catch(() => undefined));
  };
  await boot();
  return {
    port,
    sql,
    async crash() {
      // Its own crash stop: unlike SIGKILL, it reaches the backends, which have left our group.
      await child.kill('SIGQUIT');
      await boot();
    },
    async stop() {
      await child.kill('SIGQUIT');
      removeDir(dir);
    },
  };
}
