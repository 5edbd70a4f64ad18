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

export interface RawRowHandlers {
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
