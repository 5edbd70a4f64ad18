import type { StoredMessage } from '../../engine/read-back.js';
import type { Audit } from '../../source/audit.js';
import { Obstacle } from './copy.js';
import { isAt } from './json-scan.js';

/** What a truncate has for a key on a compacted topic. Elsewhere it has none. */
const COMPACTED_KEY = Buffer.from('{"schema":null,"payload":{"truncated":');

type Fields = Record<string, unknown>;

interface Change {
  readonly op: unknown;
  /** Empty if the message does not say. */
  readonly table: string;
  readonly source: Fields | undefined;
  readonly timestamp: number;
}

/** The last truncate of each table on a topic, which voids earlier messages in every partition. */
export class Truncates {
  /** Grows when a truncate is noted that is later than those known. */
  revision = 0;
  private readonly lastOf = new Map<string, Change>();
  private latest = -Infinity;

  constructor(
    private readonly tables: readonly string[],
    private readonly precedes: Audit['precedes'],
  ) {}

  /** False if the message is no truncate. */
  note(message: StoredMessage): boolean {
    if (message.key && !isAt(message.key, 0, COMPACTED_KEY)) return false;
    const truncate = changeIn(message);
    if (truncate.op !== 't') return false;
    if (!truncate.source && this.tables.length > 1) {
      throw new Obstacle('Its shared topic holds a truncate that does not name a table.');
    }
    const last = this.lastOf.get(truncate.table);
    if (last && this.isNoLater(truncate, last)) return true;
    this.lastOf.set(truncate.table, truncate);
    this.latest = Math.max(this.latest, truncate.timestamp);
    this.revision++;
    return true;
  }

  voids(message: StoredMessage): boolean {
    if (message.timestamp > this.latest) return false;
    const change = changeIn(message);
    const truncate = this.lastOf.get(change.table);
    return truncate !== undefined && this.isNoLater(change, truncate);
  }

  private isNoLater(change: Change, other: Change): boolean {
    if (change.timestamp !== other.timestamp) return change.timestamp < other.timestamp;
    return !change.source || !other.source || this.precedes(change.source, other.source);
  }
}

function changeIn({ value, timestamp }: StoredMessage): Change {
  const whole = parse(value);
  const { op, source } = (whole.payload ?? whole) as { op?: unknown; source?: Fields };
  const table = source ? `${String(source.db)}.${String(source.table)}` : '';
  return { op, source, table, timestamp };
}

function parse(value: Buffer | null): Fields {
  try {
    return Object(JSON.parse(String(value))) as Fields;
  } catch {
    return {};
  }
}
