import type { Standing } from '../../positions.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import type { Transaction } from '../binlog/transactions.js';
import { FIRST_OFFSET, timeOf, type Binlog } from './binlog.js';

const DAY_SECONDS = 86_400;
const PURGE_VARIABLES = [
  'binlog_expire_logs_auto_purge',
  'binlog_expire_logs_seconds',
  'expire_logs_days',
  // MariaDB's and Percona's.
  'max_binlog_total_size',
  'binlog_space_limit',
];

/** For a position that this server can carry on from. */
export async function standingOf(binlog: Binlog, position: BinlogPosition): Promise<Standing> {
  const { server, now, end } = binlog;
  const file = await binlog.fileOf(position);
  const isHere = position.server === server.identity;
  const start = isHere && position.file === file ? position : { file, offset: FIRST_OFFSET };
  const isDelivered = binlog.precedes(position);
  let next: Transaction | undefined;
  await binlog.walk(start, end, ({ transaction }) => {
    if (!isDelivered(transaction)) next = transaction;
    return !next;
  });

  const needed = [file, ...(isHere ? (position.prepared ?? []) : []).map((each) => each.file)];
  const oldest = Math.max(0, Math.min(...needed.map((each) => binlog.indexOf(each))));
  const startOf = (index: number): BinlogLocation => ({
    file: binlog.files[index]!.file,
    offset: 0,
  });
  const { keptSeconds, keptBytes } = await retentionOf(binlog);
  // A file's age counts from its last write, which is when the next was begun.
  const following = binlog.files[oldest + 1]?.file;
  const closedAt = following ? (await binlog.createdAt(following)) * 1000 : now;
  return {
    server: server.toString(),
    now,
    pendingSince: next && timeOf(next),
    pendingBytes: next ? binlog.bytesBetween(next, end)! : 0,
    marginBytes: binlog.bytesBetween(startOf(0), startOf(oldest))!,
    expiresAt: keptSeconds ? closedAt + keptSeconds * 1000 : undefined,
    roomBytes: keptBytes
      ? Math.max(0, keptBytes - binlog.bytesBetween(startOf(oldest), end)!)
      : undefined,
  };
}

/** 0 stands for no limit. */
async function retentionOf({
  server,
}: Binlog): Promise<{ keptSeconds: number; keptBytes: number }> {
  const names = PURGE_VARIABLES.map((name) => `'${name}'`).join();
  const rows = await server.withSession((session) =>
    session.query(`SHOW GLOBAL VARIABLES WHERE Variable_name IN (${names})`),
  );
  const variables = Object.fromEntries(rows) as Record<string, string | undefined>;
  const numberOf = (name: string): number => Number(variables[name] ?? 0);
  const seconds =
    numberOf('binlog_expire_logs_seconds') || numberOf('expire_logs_days') * DAY_SECONDS;
  return {
    keptSeconds: variables.binlog_expire_logs_auto_purge === 'OFF' ? 0 : seconds,
    keptBytes: numberOf('max_binlog_total_size') || numberOf('binlog_space_limit'),
  };
}
