// All that relies on the insides of mysql2, whose version is pinned for that reason.
import { connect, type Socket } from 'node:net';
import type { Connection, FieldPacket } from 'mysql2';

/** One object that is reused for every packet; the bytes are not. */
export interface DriverPacket {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly end: number;
  isEOF(): boolean;
}

/**
 * mysql2 tells Node's TLS the host only if it is a name. Node then takes the one that the socket
 * looked up, or else `localhost`: an IP address would never be held against the certificate.
 */
export function openSocket(host: string, port: number): Socket {
  const tuning = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 10_000 };
  return Object.assign(connect({ host, port, ...tuning }), { _host: host });
}

/** Changes when the connection is upgraded to TLS. */
export function socketOf(connection: Connection): Socket {
  return (connection as unknown as { stream: Socket }).stream;
}

/** Unlike `destroy`, this does not wait for a peer that may be gone. */
export function sever(connection: Connection): void {
  connection.on('error', () => {});
  connection.destroy();
  socketOf(connection).destroy();
}

interface RawRowHandlers {
  onColumns(types: readonly number[]): void;
  onRow(buffer: Buffer, start: number, end: number): void;
  onEnd(error?: unknown): void;
}

/** Runs a SELECT in the binary protocol, where floats are exact, and hands over unparsed rows. */
export function selectRawRows(connection: Connection, sql: string, handlers: RawRowHandlers): void {
  class RawRowParser {
    constructor(fields: readonly FieldPacket[]) {
      handlers.onColumns(fields.map((field) => field.columnType!));
    }
    next(packet: DriverPacket): void {
      handlers.onRow(packet.buffer, packet.offset, packet.end);
    }
  }
  const command = connection.execute(sql);
  Object.assign(command, { buildParserFromFields: () => RawRowParser });
  command.on('error', (error) => handlers.onEnd(error));
  command.on('end', () => handlers.onEnd());
}

/** Takes the payload of one packet, piece by piece. */
export interface PayloadCollector {
  add(piece: Buffer): void;
  end(): void;
}

interface PacketParser {
  execute(chunk: Buffer): void;
  executeStart(chunk: Buffer): void;
  /** Of the payload that is being read. */
  readonly length: number;
  /** What has come of it so far, after its sequence number. */
  buffer: Buffer[];
  bufferLength: number;
}

interface Framing {
  packetParser: Pick<PacketParser, 'execute'>;
  _bumpSequenceId(frames: number): void;
}

/** Far more than a socket reads at once, so the driver never has such a payload whole. */
export const LARGE_PAYLOAD_BYTES = 1 << 20;
const LEAST_HEAD_BYTES = 64;
const FRAME_HEADER_SIZE = 4;
/** A frame of this size is continued in the next. */
const FULL_FRAME = 0xff_ff_ff;

/**
 * Takes each large packet from the driver as soon as it begins, since the driver would hold it three
 * times over before showing any of it. This costs a comparison for each read of the socket.
 */
export function divertLargePackets(
  connection: Connection,
  collectorFor: (head: Buffer) => PayloadCollector,
): void {
  const framing = connection as unknown as Framing;
  const parser = framing.packetParser as PacketParser;
  const header = Buffer.alloc(FRAME_HEADER_SIZE);
  let collector: PayloadCollector | undefined;
  let headerBytes = 0;
  let left = 0;
  let isLastFrame = false;

  const beginFrame = (length: number): void => {
    [left, isLastFrame, headerBytes] = [length, length < FULL_FRAME, 0];
    framing._bumpSequenceId(1);
  };

  const collect = (chunk: Buffer, to: PayloadCollector): void => {
    for (let at = 0; at < chunk.length;) {
      if (left > 0) {
        const piece = chunk.subarray(at, at + left);
        to.add(piece);
        at += piece.length;
        left -= piece.length;
      } else {
        header[headerBytes++] = chunk[at++]!;
        if (headerBytes === FRAME_HEADER_SIZE) beginFrame(header.readUIntLE(0, 3));
      }
      if (left > 0 || !isLastFrame) continue;
      collector = undefined;
      to.end();
      return execute(chunk.subarray(at));
    }
  };

  const execute = (chunk: Buffer): void => {
    if (collector) return collect(chunk, collector);
    parser.execute(chunk);
    if (parser.length < LARGE_PAYLOAD_BYTES || parser.bufferLength <= LEAST_HEAD_BYTES) return;
    const head = Buffer.concat(parser.buffer).subarray(1);
    // oxlint-disable-next-line unbound-method -- the parser keeps its state as one of its methods
    Object.assign(parser, { buffer: [], bufferLength: 0, execute: parser.executeStart });
    beginFrame(parser.length);
    collect(head, (collector = collectorFor(head)));
  };

  framing.packetParser = { execute };
}
