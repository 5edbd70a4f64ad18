import path from 'node:path';
import { Redis } from 'ioredis';
import { condaPackages } from '../install/conda.js';
import { Child } from '../support/child.js';
import { removeDir, tempDir } from '../support/cleanup.js';
import { freePort, LOOPBACK } from '../support/ports.js';

export const REDIS_PASSWORD = 'redis-secret-1';

interface RedisServer {
  port: number;
  /** Reconnects by itself. */
  client: Redis;
  /** Kills it, and starts it again on the same port and data. */
  crash(this: void): Promise<void>;
  stop(this: void): Promise<void>;
}

export const installRedis = (): Promise<string> => condaPackages('redis-8', ['redis-server=8']);

/** `args` win over the defaults. */
export async function startRedis(args: string[] = []): Promise<RedisServer> {
  const program = path.join(await installRedis(), 'bin/redis-server');
  const [dir, port] = [tempDir('redis'), await freePort()];
  const defaults = `--bind ${LOOPBACK} --port ${port} --appendonly yes --requirepass ${REDIS_PASSWORD}`;
  let child: Child;
  const boot = async () => {
    child = new Child([program, ...defaults.split(' '), '--dir', dir, ...args]);
    await child.until('its start', () =>
      child.lines.some((line) => line.includes('Ready to accept')),
    );
  };
  await boot();
  const client = new Redis({ host: LOOPBACK, port, password: REDIS_PASSWORD }).on(
    'error',
    () => {},
  );
  return {
    port,
    client,
    async crash() {
      await child.kill('SIGKILL');
      await boot();
    },
    async stop() {
      client.disconnect();
      await child.kill('SIGKILL');
      removeDir(dir);
    },
  };
}
