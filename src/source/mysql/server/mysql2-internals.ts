// All that relies on the insides of mysql2, whose version is pinned for that reason.
import type { Socket } from 'node:net';
import type { Connection, FieldPacket } from 'mysql2';
import { connectWithLargeReads } from './large-reads.js';

/** One object that is reused for every packet; the bytes are not. */
interface DriverPacket {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly end: number;
}

/**
 * mysql2 tells Node's TLS the host only if it is a name. Node then takes the one that the socket
 * looked up, or else `localhost`: an IP address would never be held against the certificate.
 */
export function openSocket(host: string, port: number): Socket {
  const tuning = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 10_000 };
  return Object.assign(connectWithLargeReads({ host, port, ...tuning }), { _host: host });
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

interface Framing {
  packetParser: { execute(chunk: Buffer): void };
  readonly sequenceId: number;
}

/**
 * Sends all that the server says from now on to `onChunk`, as the driver would hold a large packet
 * three times over. Returns a function that gives the driver a payload after all.
 */
export function divertInput(
  connection: Connection,
  onChunk: (chunk: Buffer) => void,
): (payload: Buffer) => void {
  const framing = connection as unknown as Framing;
  const parser = framing.packetParser;
  framing.packetParser = { execute: onChunk };
  return (payload) => {
    const frame = Buffer.concat([Buffer.of(0, 0, 0, framing.sequenceId), payload]);
    frame.writeUIntLE(payload.length, 0, 3);
    parser.execute(frame);
  };
}
