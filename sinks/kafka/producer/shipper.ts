import { ByteWriter, messageOf } from '../../../src/index.js';
import type { Codec } from '../protocol/compression.js';
import type { Connection } from '../cluster/connection.js';
import { ProduceRequest, type Shipment } from '../protocol/produce-request.js';
import { BATCH_HEADER_SIZE, type RecordBatch } from '../protocol/record-batch.js';

export interface ShipperSettings {
  readonly acks: number;
  readonly requestBytes: number;
  readonly requestTimeoutMs: number;
}

/** A buffer takes memory only as far as it has been filled, so many brokers cost little. */
const BUFFER_BYTES = 1 << 20;
const KEPT_BUFFERS = 32;

/** Turns sealed batches into requests, in buffers that are reused because fresh pages are slow. */
export class Shipper {
  private readonly spareBuffers: ByteWriter[] = [];

  constructor(
    private readonly settings: ShipperSettings,
    private readonly codec: Codec | undefined,
  ) {}

  /**
   * Sends each partition's shipments in order without waiting between them, and notes the answers.
   * Returns why some have none, if so.
   */
  async ship(connection: Connection, flights: readonly Shipment[][]): Promise<string | undefined> {
    if (this.codec) await this.compress(this.codec, flights);
    const replies: Promise<void>[] = [];
    for (let turn = 0; flights.length > 0; turn++) {
      let request = new ProduceRequest(connection);
      for (const flight of flights) {
        while (!request.add(flight[turn]!, this.settings.requestBytes)) {
          replies.push(this.send(connection, request));
          request = new ProduceRequest(connection);
        }
      }
      replies.push(this.send(connection, request));
      flights = flights.filter((flight) => flight.length > turn + 1);
    }
    const failed = (await Promise.allSettled(replies)).find((reply) => reply.status === 'rejected');
    return failed && messageOf(failed.reason);
  }

  private async send(connection: Connection, request: ProduceRequest): Promise<void> {
    const out = this.borrow();
    // The broker gives up first, so that slow replicas are not taken for a dead connection.
    request.write(out, this.settings.acks, Math.ceil(this.settings.requestTimeoutMs * 0.8));
    const reply = await connection.send(out);
    this.giveBack(out);
    request.readReply(reply);
  }

  private async compress(codec: Codec, flights: readonly Shipment[][]): Promise<void> {
    const batches = flights.flat().map(({ batch }) => batch);
    const plain = this.borrow();
    plain.reserve(batches.reduce((sum, batch) => sum + batch.size - BATCH_HEADER_SIZE, 0));
    const compressOne = async (batch: RecordBatch) => {
      const start = plain.length;
      batch.writeRecords(plain);
      const records = await codec.compress(plain.buffer.subarray(start, plain.length));
      batch.compressed = { codecId: codec.id, records };
    };
    await Promise.all(batches.filter((batch) => !batch.compressed).map(compressOne));
    this.giveBack(plain);
  }

  private borrow(): ByteWriter {
    return this.spareBuffers.pop() ?? new ByteWriter(BUFFER_BYTES);
  }

  private giveBack(buffer: ByteWriter): void {
    buffer.clear();
    if (this.spareBuffers.length < KEPT_BUFFERS) this.spareBuffers.push(buffer);
  }
}
