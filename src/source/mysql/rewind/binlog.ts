import { FatalError } from '../../../errors.js';
import { EventStream } from '../binlog/event-stream.js';
import type { GtidSet } from '../binlog/gtid-set.js';
import type { Transaction } from '../binlog/transactions.js';
import type { CaptureContext } from '../context.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import { bytesBetween } from '../server/backlog.js';
import { isServerError } from '../server/errors.js';
import type { BinlogFile, Server } from '../server/server.js';
import { microsOf } from '../stream/provenance.js';
import { walk, type Step } from './steps.js';

export const FIRST_OFFSET = 4;

const OTHER_GTID_MODE =
  /^Cannot replicate (?:anonymous |GTID-)transaction .*?at file (?:\S*\/)?(\S+),/;

class Unreadable extends FatalError {
  constructor(readonly file: string) {
    super(
      `The server no longer sends ${file}, which was written under another gtid_mode.`,
      'Choose a target in a later file.',
    );
  }
}

/** One server's binlog, as far as it went at one moment. */
export class Binlog {
  readonly server: Server;

  private constructor(
    readonly context: CaptureContext,
    /** Oldest first. */
    readonly files: readonly BinlogFile[],
    readonly end: BinlogLocation,
    /** The server's clock, to the second. */
    readonly now: number,
  ) {
    this.server = context.server;
  }

  static open(context: CaptureContext): Promise<Binlog> {
    const { server } = context;
    return server.withSession(async (session) => {
      // Not `binlogEnd`, for which MariaDB reads the whole file.
      const [[file, offset] = []] = await session.query(server.binlogStatusSql);
      if (!file)
        throw new FatalError(
          `${server.connector.address} keeps no binlog.`,
          'Run `tailrace check`.',
        );
      const all = await server.binlogFiles(session);
      const files = all.slice(0, all.findIndex((each) => each.file === file) + 1);
      const now = Number(await session.value('SELECT UNIX_TIMESTAMP()')) * 1000;
      return new Binlog(context, files, { file, offset: Number(offset) }, now);
    });
  }

  get oldestFile(): string {
    return this.files[0]!.file;
  }

  /** -1 if the server does not have it. */
  indexOf(file: string): number {
    return this.files.findIndex((each) => each.file === file);
  }

  bytesBetween(from: BinlogLocation, to: BinlogLocation): number | undefined {
    return bytesBetween(this.files, from, to);
  }

  walk(
    from: BinlogLocation,
    to: BinlogLocation,
    visit: (step: Step) => boolean | undefined,
  ): Promise<void> {
    const { server, charsets, filter } = this.context;
    const rules = { traits: server.traits, charsets, captures: filter.captures.bind(filter) };
    return walk(server.connector, rules, [from, to], visit).catch((error: unknown) => {
      const file = isServerError(error, 1236) && OTHER_GTID_MODE.exec(error.reason)?.[1];
      throw file ? new Unreadable(file) : error;
    });
  }

  async oldestReadableFile(file = this.oldestFile): Promise<string> {
    try {
      await this.walk({ file, offset: FIRST_OFFSET }, this.end, () => false);
      return file;
    } catch (error) {
      const next = error instanceof Unreadable && this.files[this.indexOf(error.file) + 1]?.file;
      if (!next || this.indexOf(next) <= this.indexOf(file)) throw error;
      return this.oldestReadableFile(next);
    }
  }

  gtidsBefore(file: string): Promise<GtidSet> {
    const { server } = this;
    return server.withSession(async (session) => {
      const logged = await server.gtidsBefore(session, file);
      if (server.isMariaDb) return logged;
      // Those of the backup that the server was restored from are in no file's header.
      const purged = await session.value('SELECT @@GLOBAL.gtid_purged');
      return server.gtidSet(`${logged.toString()},${purged ?? ''}`);
    });
  }

  /** In seconds. */
  async createdAt(file: string): Promise<number> {
    const from = { file, offset: FIRST_OFFSET };
    const events = new EventStream(this.server.connector, { from, follow: false });
    try {
      while (events.fileCreated === undefined) if (!events.next()) await events.wait();
      return events.fileCreated;
    } finally {
      events.close();
    }
  }

  /** `holds` is true of some oldest files and of no others. */
  async lastFileWhere(holds: (file: string) => Promise<boolean>): Promise<string | undefined> {
    let [low, high] = [0, this.files.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (await holds(this.files[middle]!.file)) low = middle + 1;
      else high = middle;
    }
    return this.files[low - 1]?.file;
  }

  /** The last file that begins within the set. */
  fileOfGtids(gtids: GtidSet): Promise<string | undefined> {
    return this.lastFileWhere(async (file) => (await this.gtidsBefore(file)).minus(gtids) === '');
  }

  /** No transaction after the position, which has been verified, is in an earlier file. */
  async fileOf(position: BinlogPosition): Promise<string> {
    if (!this.goesByGtid(position)) return position.file;
    return (await this.fileOfGtids(this.server.gtidSet(position.gtids))) ?? this.oldestFile;
  }

  /** Then its file and offset may be out of date, or another server's. */
  goesByGtid({ byGtid }: BinlogPosition): boolean {
    return byGtid && this.server.usesGtids;
  }

  /** Returns a test of whether a transaction is before the position. */
  precedes(position: BinlogPosition): (transaction: Transaction) => boolean {
    const gtids = this.goesByGtid(position) ? this.server.gtidSet(position.gtids) : undefined;
    if (gtids) return ({ opening }) => !opening?.gtid || gtids.has(opening.gtid);
    const earlier = new Set(
      this.files.slice(0, this.indexOf(position.file)).map(({ file }) => file),
    );
    return ({ file, offset }) =>
      file === position.file ? offset < position.offset : earlier.has(file);
  }
}

/** The time that its records have in `source.ts_ms`, or on a server that logs none, near it. */
export function timeOf(transaction: Transaction): number {
  return Math.floor(microsOf(transaction, transaction.first) / 1000);
}

export function endOf({ file, endOffset }: Transaction): BinlogLocation {
  return { file, offset: endOffset };
}
