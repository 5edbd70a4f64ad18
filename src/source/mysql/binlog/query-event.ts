import { decodeText } from '../charsets/index.js';
import type { ServerTraits, Statement } from '../schema/statement.js';
import { ByteReader, sameBytes } from './byte-reader.js';
import { inflateRest } from './compression.js';
import { EventType, type BinlogEvent } from './event.js';

export interface Query extends Statement {
  /** The first or failed half of MariaDB's two-phase ALTER, which changes nothing. */
  readonly isTentative: boolean;
}

const FIXED_SIZE = 13;
const LOAD_FIELDS_SIZE = 13;
const BEGIN = Buffer.from('BEGIN');

const Status = {
  flags: 0,
  sqlMode: 1,
  charsets: 4,
  timeZone: 5,
  catalog: 6,
  invoker: 11,
  databases: 12,
  explicitDefaults: 16,
  mariaDbAlterPhase: 130,
} as const;

/** Of the status variables that have a fixed size and no meaning for us. */
const SKIPPED_SIZES: Readonly<Record<number, number>> = {
  3: 4,
  7: 2,
  8: 2,
  9: 8,
  10: 4,
  13: 3,
  17: 8,
  18: 2,
  19: 1,
  20: 1,
  128: 3,
  129: 8,
};

const TOO_MANY_DATABASES = 254;
const MARIADB_EXPLICIT_DEFAULTS = 1 << 24;
const START_OR_ROLLBACK_ALTER = 2 | 8;

export function threadOf({ buffer, start }: BinlogEvent): number {
  return buffer.readUInt32LE(start);
}

/** Spares the commonest statement a full parse. */
export function isBegin({ type, buffer, start, end }: BinlogEvent): boolean {
  if (type !== EventType.query || end - start < FIXED_SIZE) return false;
  const text = start + FIXED_SIZE + buffer.readUInt16LE(start + 11) + buffer[start + 8]! + 1;
  return end - text === BEGIN.length && sameBytes(buffer, text, BEGIN, 0, BEGIN.length);
}

export function parseQuery(
  event: BinlogEvent,
  charsets: ReadonlyMap<number, string>,
  { flavour, version }: ServerTraits,
): Query {
  let reader = new ByteReader(event.buffer, event.start, event.end);
  reader.skip(8);
  const databaseSize = reader.byte();
  reader.skip(2);
  const statusSize = reader.uint(2);
  if (event.type === EventType.executeLoadQuery) reader.skip(LOAD_FIELDS_SIZE);
  const { client, server, flags, ...session } = parseStatus(reader.section(statusSize));
  const database = reader.text(databaseSize);
  reader.skip(1);
  if (event.type === EventType.mariaDbCompressedQuery) reader = inflateRest(reader);
  if (flavour === 'mariadb' && version >= 101_000) {
    session.explicitDefaultsForTimestamp = (flags & MARIADB_EXPLICIT_DEFAULTS) !== 0;
  }
  const sql = decodeText(charsets.get(client) ?? 'utf8mb4', reader.bytes(reader.remaining));
  return { ...session, sql, database, serverCharset: charsets.get(server) };
}

interface SessionStatus {
  flags: number;
  sqlMode: bigint;
  /** Collation ids. */
  client: number;
  server: number;
  timeZone?: string;
  explicitDefaultsForTimestamp?: boolean;
  isTentative: boolean;
}

function parseStatus(reader: ByteReader): SessionStatus {
  const status: SessionStatus = { flags: 0, sqlMode: 0n, client: 0, server: 0, isTentative: false };
  while (reader.remaining > 0) {
    const code = reader.byte();
    switch (code) {
      case Status.flags:
        status.flags = reader.uint(4);
        break;
      case Status.sqlMode:
        status.sqlMode = reader.uint64();
        break;
      case Status.charsets:
        status.client = reader.uint(2);
        reader.skip(2);
        status.server = reader.uint(2);
        break;
      case Status.timeZone:
        status.timeZone = reader.text(reader.byte());
        break;
      case Status.catalog:
        reader.skip(reader.byte());
        break;
      case Status.invoker:
        reader.skip(reader.byte());
        reader.skip(reader.byte());
        break;
      case Status.databases:
        for (let left = reader.byte() % TOO_MANY_DATABASES; left > 0;)
          if (reader.byte() === 0) left--;
        break;
      case Status.explicitDefaults:
        status.explicitDefaultsForTimestamp = reader.byte() !== 0;
        break;
      case Status.mariaDbAlterPhase:
        return { ...status, isTentative: (reader.byte() & START_OR_ROLLBACK_ALTER) !== 0 };
      default:
        // Newer variables come last, so that an older reader can stop at the first of them.
        reader.skip(SKIPPED_SIZES[code] ?? reader.remaining);
    }
  }
  return status;
}
