import type { Client } from '../../../sinks/redis/connect.js';
import type { RedisOptions } from '../../../sinks/redis/options.js';
import { FatalError, messageOf, reasonOf } from '../../errors.js';
import type { Backend, Claim, StateWrite, StoredState } from '../leased/backend.js';
import { Line } from '../leased/line.js';
import { pack, unpack } from '../leased/packing.js';
import type { StoreWarning } from '../store.js';
import { connectRedis } from './login.js';
import { durabilityWarnings } from './warnings.js';

const REPLICA_WAIT_MS = 1000;

const SET_CLAIM = `
  redis.call('HSET', KEYS[1], 'owner', ARGV[1], 'beat', ARGV[2], 'duration_ms', ARGV[3])
  return 1`;
const TAKE_CLAIM = `
  local claim = redis.call('HMGET', KEYS[1], 'owner', 'beat')
  if (claim[1] or '') ~= ARGV[4] or (claim[2] or '') ~= ARGV[5] then return 0 end
  ${SET_CLAIM}`;
const UPDATE_CLAIM = `
  if redis.call('HGET', KEYS[1], 'owner') ~= ARGV[4] then return 0 end
  ${SET_CLAIM}`;
// One HSET, since a script that fails halfway is not undone.
const WRITE = `
  local owner, writer, revision, checksum =
    unpack(redis.call('HMGET', KEYS[1], 'owner', 'writer', 'revision', 'schemas_sha256'))
  if owner ~= ARGV[1] or (writer == owner and tonumber(revision or 0) >= tonumber(ARGV[2])) then return 0 end
  local fields = {'writer', owner, 'revision', ARGV[2], 'checkpoint', ARGV[3], 'schemas_sha256', ARGV[4]}
  if ARGV[5] then
    fields[9], fields[10] = 'schemas', ARGV[5]
  elseif checksum ~= ARGV[4] or redis.call('HEXISTS', KEYS[1], 'schemas') == 0 then
    return 0
  end
  redis.call('HSET', KEYS[1], unpack(fields))
  return 1`;
const PROBE = `
  redis.call('HGET', KEYS[1], 'probe')
  redis.call('HMGET', KEYS[1], 'probe')
  redis.call('HEXISTS', KEYS[1], 'probe')
  redis.call('HDEL', KEYS[1], 'probe')
  redis.call('HSET', KEYS[1], 'probe', '')
  return redis.call('HDEL', KEYS[1], 'probe')`;

/** All in one hash: it is in one slot of a cluster, and is evicted or replicated whole. */
export class RedisBackend implements Backend {
  readonly location: string;
  readonly keys: string;
  private readonly key: string;
  private readonly leaseLine: Line<Client>;
  private readonly stateLine: Line<Client>;

  constructor(
    private readonly options: RedisOptions,
    pipeline: string,
    private readonly prefix: string,
  ) {
    this.key = `tailrace:state:${pipeline}`;
    this.location = `the Redis key ${this.key}`;
    this.keys = `${prefix}*`;
    this.leaseLine = new Line((signal) => connectRedis(options, signal));
    this.stateLine = new Line((signal) => connectRedis(options, signal));
  }

  async prepare(): Promise<void> {}

  async check(signal: AbortSignal): Promise<StoreWarning[]> {
    await this.run(this.leaseLine, signal, PROBE, []);
    return this.using(this.leaseLine, signal, (client) =>
      durabilityWarnings(client, this.options, this.prefix),
    );
  }

  async readClaim(signal: AbortSignal): Promise<Claim | undefined> {
    const [owner, beat, durationMs] = await this.using(this.leaseLine, signal, (client) =>
      client.hmget(this.key, 'owner', 'beat', 'duration_ms'),
    );
    if (typeof beat !== 'string') return undefined;
    return { owner: owner ?? '', beat: Number(beat), durationMs: Number(durationMs) };
  }

  takeClaim(seen: Claim | undefined, next: Claim, signal: AbortSignal): Promise<boolean> {
    const values = [next.owner, next.beat, next.durationMs, seen?.owner ?? '', seen?.beat ?? ''];
    return this.run(this.leaseLine, signal, TAKE_CLAIM, values);
  }

  updateClaim(owner: string, next: Claim, signal: AbortSignal): Promise<boolean> {
    const values = [next.owner, next.beat, next.durationMs, owner];
    return this.run(this.leaseLine, signal, UPDATE_CLAIM, values);
  }

  async read(signal: AbortSignal): Promise<StoredState> {
    const [head, schemas] = await this.using(this.stateLine, signal, (client) =>
      client.hmgetBuffer(this.key, 'checkpoint', 'schemas'),
    );
    return {
      head: head?.toString(),
      schemas: schemas ? await unpack(schemas, this.location) : undefined,
    };
  }

  async write(write: StateWrite, signal: AbortSignal): Promise<boolean> {
    const { owner, sequence, head, checksum, schemas } = write;
    const packed = schemas ? [await pack(schemas.text)] : [];
    return this.run(this.stateLine, signal, WRITE, [owner, sequence, head, checksum, ...packed]);
  }

  async close(): Promise<void> {
    this.leaseLine.close();
    this.stateLine.close();
  }

  private run(
    line: Line<Client>,
    signal: AbortSignal,
    script: string,
    values: readonly (string | number | Buffer)[],
  ): Promise<boolean> {
    return this.using(line, signal, async (client) => {
      if ((await client.eval(script, 1, this.key, ...values)) !== 1) return false;
      if (this.options.waitsForReplica && (await client.wait(1, REPLICA_WAIT_MS)) === 0)
        throw new Error('no replica has confirmed it, as wait.enabled demands');
      return true;
    });
  }

  private async using<T>(
    line: Line<Client>,
    signal: AbortSignal,
    work: (client: Client) => Promise<T>,
  ): Promise<T> {
    try {
      return await line.use(signal, work);
    } catch (cause) {
      const remedy = this.remedyFor(messageOf(cause));
      if (remedy === undefined) throw cause;
      const problem = `Cannot keep the state in ${this.location}: ${reasonOf(cause)}.`;
      throw new FatalError(problem, remedy, { cause });
    }
  }

  private remedyFor(reply: string): string | undefined {
    const { prefix } = this;
    if (/^(?:WRONGPASS|NOAUTH|ERR (?:AUTH|invalid password))/.test(reply))
      return `Check ${prefix}user and .password.`;
    if (/NOPERM|ACL failure|can't (?:run|access)/.test(reply))
      return `Grant it: ACL SETUSER <user> ~${this.key} +eval +hget +hmget +hset +hdel +hexists +info +wait`;
    if (reply.includes('WRONGTYPE')) return 'That key holds something else; remove or rename it.';
    if (reply.startsWith('ERR DB index')) return `Check ${prefix}db.index.`;
    if (reply.startsWith('MOVED ') && !this.options.isCluster)
      return `Redis is a cluster: set ${prefix}cluster.enabled=true.`;
    return undefined;
  }
}
