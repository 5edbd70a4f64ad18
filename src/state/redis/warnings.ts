import type { Client } from '../../../sinks/redis/connect.js';
import type { RedisOptions } from '../../../sinks/redis/options.js';
import { reasonOf } from '../../errors.js';
import type { StoreWarning } from '../store.js';

const LOSS = 'A start without it is a first run, which misses the deletes made since.';

/** From INFO, since managed services disable CONFIG. */
export async function durabilityWarnings(
  client: Client,
  { waitsForReplica, isCluster }: RedisOptions,
  prefix: string,
): Promise<StoreWarning[]> {
  let info: string;
  try {
    info = await client.info();
  } catch (error) {
    const problem = `Cannot tell whether Redis may evict or lose the state: ${reasonOf(error)}.`;
    return [{ problem, remedy: 'Allow the user INFO.' }];
  }
  const field = (name: string): string => new RegExp(`^${name}:(\\S*)`, 'm').exec(info)?.[1] ?? '';
  const warnings: StoreWarning[] = [];
  const policy = field('maxmemory_policy');
  if (policy.startsWith('allkeys') && field('maxmemory') !== '0') {
    warnings.push({
      problem: `Redis may evict the state, as its maxmemory-policy is ${policy}. ${LOSS}`,
      remedy: 'Set maxmemory-policy to noeviction, or to one that starts with volatile.',
    });
  }
  if (field('aof_enabled') === '0') {
    warnings.push({
      problem: `Redis may lose the state when it restarts, as it keeps no append-only file. ${LOSS}`,
      remedy: 'Set appendonly yes.',
    });
  }
  if (Number(field('connected_slaves')) > 0 && !waitsForReplica && !isCluster) {
    warnings.push({
      problem: 'A failover of Redis may undo the last saves and changes of leader.',
      remedy: `Set ${prefix}wait.enabled=true.`,
    });
  }
  return warnings;
}
