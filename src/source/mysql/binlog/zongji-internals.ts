// All that relies on the insides of zongji, whose version is pinned for that reason. It sets up
// the replication stream; its decoding is slow and inexact, so we take the packets before that.
import ZongJi from '@vlasky/zongji';
import type { Connection, ConnectionOptions as DriverOptions } from 'mysql2';
import { Deframer, type PayloadCollector } from '../server/frames.js';
import { divertInput, sever } from '../server/mysql2-internals.js';

/** The first byte of a payload that holds an event. */
const EVENT_MARKER = 0;

export interface DumpRequest {
  /** 0 reads what is there and ends, and disturbs no replica. */
  readonly serverId: number;
  readonly from: { readonly gtids: string } | { readonly file: string; readonly offset: number };
  /** Run on the connection first. */
  readonly setUp: string;
}

interface DumpHandlers {
  onPacket(buffer: Buffer, start: number, end: number): void;
  /** In place of `onPacket`, when a large one begins. */
  onLargePacket(): PayloadCollector;
  onEnd(error?: unknown): void;
}

export interface Dump {
  readonly connection: Connection;
  close(): void;
}

type PacketHandler = () => null;

interface Internals {
  connection: Connection;
  ctrlConnection: Connection;
  stopped: boolean;
  BinlogClass: new () => {
    start(...args: unknown[]): PacketHandler;
    onResult?(error: unknown): void;
  };
  on(event: 'ready' | 'error', listener: (error?: unknown) => void): void;
  start(options: object): void;
}

export function startDump(
  options: DriverOptions,
  request: DumpRequest,
  handlers: DumpHandlers,
): Dump {
  const zongji = new ZongJi(options as never) as unknown as Internals;
  const { from, serverId, setUp } = request;

  zongji.on('error', (error) => handlers.onEnd(error));
  zongji.on('ready', () => {
    hangUp(zongji.ctrlConnection);
    zongji.BinlogClass = class extends zongji.BinlogClass {
      override start(...args: unknown[]): PacketHandler {
        super.start(...args);
        takeEvents(zongji.connection, handlers);
        // All that the driver still sees is an error, or the packet that ends the stream.
        return () => {
          handlers.onEnd();
          return null;
        };
      }
      override onResult(error: unknown): void {
        handlers.onEnd(error);
      }
    };
  });
  zongji.start({
    // As text, because zongji would replace the number 0 with 1.
    serverId: String(serverId),
    nonBlock: serverId === 0,
    // Without them, MariaDB would leave gaps in the offsets.
    requestAnnotateRows: true,
    ...('gtids' in from ? { gtidSet: from.gtids } : { filename: from.file, position: from.offset }),
  });
  const { connection, ctrlConnection } = zongji;
  connection.query(setUp, (error) => error && handlers.onEnd(error));

  return {
    connection,
    close() {
      zongji.stopped = true;
      sever(ctrlConnection);
      sever(connection);
    },
  };
}

function takeEvents(connection: Connection, handlers: DumpHandlers): void {
  const deframer = new Deframer({
    onPayload(buffer, start, end) {
      if (start < end && buffer[start] === EVENT_MARKER) handlers.onPacket(buffer, start + 1, end);
      else giveToDriver(buffer.subarray(start, end));
    },
    onLargePayload: () => handlers.onLargePacket(),
  });
  const giveToDriver = divertInput(connection, (chunk) => deframer.add(chunk));
}

function hangUp(connection: Connection): void {
  connection.removeAllListeners('error');
  connection.end(() => {});
  sever(connection);
}
