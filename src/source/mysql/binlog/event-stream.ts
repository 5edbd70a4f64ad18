import type { BinlogLocation } from '../position.js';
import type { Connector } from '../server/connector.js';
import {
  ConnectionLost,
  Displaced,
  driverError,
  isServerError,
  PositionGone,
} from '../server/errors.js';
import { WrongServer } from '../server/errors.js';
import { socketOf } from '../server/mysql2-internals.js';
import { PacketQueue, type Packet } from '../server/packet-queue.js';
import { START_OVER } from '../server/remedies.js';
import { allHaveValidChecksums } from './checksums.js';
import { unpackTransaction } from './compression.js';
import { EventParser } from './event-parser.js';
import { damaged, EventType, type BinlogEvent } from './event.js';
import { LargeEvent, type CutPacket } from './large-event.js';
import { assertWhole, isAnnotation, type LimitedEvent } from './oversize.js';
import { rowsEventKind } from './rows-event.js';
import { startDump, type Dump, type DumpRequest } from './zongji-internals.js';
import { prepareZstd } from './zstd.js';

const HEARTBEATS_PER_SILENCE = 3;
const FIRST_OFFSET = 4;
const LARGEST_REQUEST_OFFSET = 2 ** 32 - 1;

let zstdIsReady = false;

interface EventStreamOptions {
  readonly from: DumpRequest['from'];
  /** Follows the binlog as it grows, as a replica. Otherwise it reads only what is there. */
  readonly follow: boolean;
  /** Multiplies the time that the server gets to find the first event. */
  readonly patience?: number;
  /** Called at the first sign that it has. */
  readonly onFlowing?: () => void;
}

/** The events of one replication connection, with compressed transactions unpacked. */
export class EventStream {
  private readonly parser = new EventParser();
  private readonly packets: PacketQueue;
  private readonly dump: Dump;
  /** In bytes, on an event as it comes and as it unpacks. */
  private readonly limit: number;
  private packed:
    { readonly at: BinlogLocation; readonly events: Iterator<LimitedEvent, undefined> } | undefined;
  /** An offset too large to ask for: the file is read from its start, and dropped up to here. */
  private skipTo: BinlogLocation | undefined;
  private onFlowing: (() => void) | undefined;
  /** Otherwise each is verified by itself, which finds the one at fault. */
  private arePacketsVerified = false;
  private readonly onAbort = (): void => this.close();

  constructor(
    private readonly connector: Connector,
    { from, follow, patience = 1, onFlowing }: EventStreamOptions,
  ) {
    this.onFlowing = onFlowing;
    const { serverId, silenceMs } = connector.options;
    if ('offset' in from && from.offset > LARGEST_REQUEST_OFFSET) this.skipTo = from;
    const heartbeatNanos = Math.floor(silenceMs / HEARTBEATS_PER_SILENCE) * 1e6;
    const socket = () => socketOf(this.dump.connection);
    this.packets = new PacketQueue(socket, silenceMs, silenceMs * 2 * patience);
    const request: DumpRequest = {
      serverId: follow ? serverId : 0,
      from: this.skipTo ? { file: this.skipTo.file, offset: FIRST_OFFSET } : from,
      setUp:
        `SET @master_heartbeat_period = ${heartbeatNanos}, @source_heartbeat_period = ${heartbeatNanos}, ` +
        // Older files may have checksums even if the server has since stopped writing them.
        '@master_binlog_checksum = @@GLOBAL.binlog_checksum, ' +
        `net_write_timeout = ${connector.writeTimeoutSeconds}`,
    };
    // Left to the driver, the limit would stop us at the rows of every table.
    const { maxAllowedPacket: limit = Infinity, ...login } = connector.driverOptions;
    this.limit = limit;
    this.dump = startDump(login, request, {
      onPacket: (buffer, start, end) => this.packets.push(buffer, start, end),
      onLargePacket: () => new LargeEvent(limit, (packet) => this.packets.add(packet)),
      onEnd: (error) =>
        this.packets.end(
          error ? this.explain(error) : new ConnectionLost('the server ended the stream'),
        ),
    });
    if (connector.signal.aborted) this.close();
    else connector.signal.addEventListener('abort', this.onAbort);
  }

  get fileCreated(): number | undefined {
    return this.parser.fileCreated;
  }

  /** Undefined if it is time to `wait`. */
  next(): LimitedEvent | undefined {
    for (;;) {
      if (this.packed) {
        if (!zstdIsReady) return undefined;
        const inner = this.nextPacked(this.packed);
        if (inner) return inner.fullSize === undefined ? inner : refuseUnlessRows(inner);
      }
      const packet: CutPacket | undefined = this.packets.next();
      if (!packet) return undefined;
      const event = packet.cut
        ? this.parseCut(packet, packet.cut)
        : this.parser.parse(packet, this.arePacketsVerified);
      if (!event) this.expectTraffic();
      if (!event || (this.skipTo && this.isSkipped(event, this.skipTo))) continue;
      if (packet.cut) return refuseUnlessRows(event);
      if (event.type >= EventType.mariaDbCompressedQuery) return { ...event, limit: this.limit };
      if (event.type !== EventType.transactionPayload) return event;
      this.packed = { at: event, events: unpackTransaction(event, this.limit) };
    }
  }

  /** Resolves when there may be more. A stream has no end that we want, so any end throws. */
  async wait(): Promise<void> {
    if (!this.packed) {
      await this.packets.wait();
      this.arePacketsVerified = allHaveValidChecksums(this.packets.taken);
    } else if (!zstdIsReady) {
      await prepareZstd();
      zstdIsReady = true;
    }
  }

  /** The server has found its place, so from now on silence means a lost connection. */
  expectTraffic(): void {
    this.packets.expectTraffic();
    this.onFlowing?.();
    this.onFlowing = undefined;
  }

  /** Ends a `wait` early. */
  wake(): void {
    this.packets.wake();
  }

  close(): void {
    this.connector.signal.removeEventListener('abort', this.onAbort);
    this.packets.end(new ConnectionLost('the connection was closed'));
    this.packed?.events.return?.();
    this.dump.close();
  }

  private parseCut(packet: Packet, cut: NonNullable<CutPacket['cut']>): LimitedEvent | undefined {
    const event = this.parser.parse({ ...packet, end: cut.size }, true);
    if (!event) return undefined;
    const hasChecksum = event.end < cut.size;
    if (hasChecksum && !cut.hasValidChecksum) throw damaged(event, 'its checksum does not match');
    return { ...event, end: packet.end, limit: this.limit, fullSize: cut.size };
  }

  private nextPacked({ at, events }: NonNullable<EventStream['packed']>): LimitedEvent | undefined {
    try {
      const { value } = events.next();
      if (!value) this.packed = undefined;
      return value;
    } catch (error) {
      throw damaged(at, error);
    }
  }

  private isSkipped(event: BinlogEvent, target: BinlogLocation): boolean {
    if (event.file === target.file && event.offset < target.offset) return true;
    this.skipTo = undefined;
    return false;
  }

  private explain(cause: unknown): Error {
    const error = driverError(cause);
    if (!isServerError(error, 1236, 4052)) return error;
    const { reason } = error;
    const { address, options } = this.connector;
    if (/same server_uuid|same server_id/.test(reason)) {
      return new Displaced(
        `Another reader has connected to ${address} with our server id, ${options.serverId}.`,
        'Give each replica and each pipeline a debezium.source.database.server.id of its own.',
      );
    }
    if (/purged|not find first log|not find GTID state|too old/i.test(reason)) {
      return new PositionGone(`the server says "${reason}"`);
    }
    if (/more GTIDs than|not in the master's binlog|> file size|impossible position/.test(reason)) {
      return new WrongServer(
        `${address} lacks transactions that have been delivered: ${reason}`,
        `Connect to a server that has them, or ${START_OVER}`,
      );
    }
    // A send that failed, or a server that is shutting down.
    if (/flush_net|my_net_write|net_flush|Unknown error/i.test(reason))
      return new ConnectionLost(reason);
    return error;
  }
}

/** For an event that was cut. Rows and their statement may turn out not to be needed. */
function refuseUnlessRows(event: LimitedEvent): LimitedEvent {
  if (!rowsEventKind(event.type) && !isAnnotation(event.type)) assertWhole(event);
  return event;
}
