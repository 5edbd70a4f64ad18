// A consumer group's offsets, read and committed without joining it, as a consumer that assigns
// itself its partitions does. The versions are ones that Kafka 0.10.2 to 4 all speak.
import type { Cluster } from '../../../sinks/kafka/cluster/cluster.js';
import type { Connection } from '../../../sinks/kafka/cluster/connection.js';
import { describeErrorCode } from '../../../sinks/kafka/protocol/kafkajs.js';
import { WireReader, writeInt32, writeString } from '../../../sinks/kafka/protocol/wire.js';
import { ByteWriter } from '../../bytes/byte-writer.js';

const FIND_COORDINATOR = [10, 0] as const;
const OFFSET_FETCH = [9, 2] as const;
const OFFSET_COMMIT = [8, 2] as const;
const GROUP_AUTHORIZATION_FAILED = 30;

export class GroupNotGranted extends Error {}

/** By partition. */
type Offsets = ReadonlyMap<number, number>;

export class GroupOffsets {
  constructor(
    private readonly cluster: Cluster,
    private readonly topic: string,
    private readonly group: string,
  ) {}

  async fetch(): Promise<Offsets> {
    // No list of topics asks for all that the group has.
    const reply = await this.ask(await this.coordinator(), OFFSET_FETCH, (out) =>
      writeInt32(out, -1),
    );
    const offsets = new Map<number, number>();
    reply.array(() => {
      const topic = reply.bytes(reply.int16())!.toString();
      reply.array(() => {
        const [partition, offset] = [reply.int32(), reply.int64()];
        reply.bytes(reply.int16()); // Metadata.
        this.assertNoError(reply.int16());
        if (topic === this.topic && offset >= 0) offsets.set(partition, offset);
      });
    });
    this.assertNoError(reply.int16());
    return offsets;
  }

  async commit(offsets: Offsets): Promise<void> {
    if (offsets.size === 0) return;
    const reply = await this.ask(await this.coordinator(), OFFSET_COMMIT, (out) => {
      writeInt32(out, -1); // Generation.
      writeString(out, ''); // Member.
      writeInt64(out, -1); // Retention: the broker's.
      writeInt32(out, 1);
      writeString(out, this.topic);
      writeInt32(out, offsets.size);
      for (const [partition, offset] of offsets) {
        writeInt32(out, partition);
        writeInt64(out, offset);
        writeString(out, ''); // Metadata.
      }
    });
    reply.array(() => {
      reply.bytes(reply.int16()); // Topic.
      reply.array(() => {
        reply.int32(); // Partition.
        this.assertNoError(reply.int16());
      });
    });
  }

  private async coordinator(): Promise<Connection> {
    const { cluster } = this;
    await cluster.metadata([], false);
    const known = cluster.controller;
    if (!known) throw new Error('The cluster has no controller.');
    const reply = await this.ask(await known.connect(), FIND_COORDINATOR, () => {});
    this.assertNoError(reply.int16());
    const broker = cluster.broker(reply.int32());
    if (!broker) throw new Error(`The group ${this.group} has no coordinator.`);
    return broker.connect();
  }

  /** Each of these requests starts with the group. */
  private async ask(
    connection: Connection,
    [apiKey, version]: readonly [number, number],
    writeRest: (out: ByteWriter) => void,
  ): Promise<WireReader> {
    const out = new ByteWriter();
    connection.writeHeader(out, apiKey, version);
    writeString(out, this.group);
    writeRest(out);
    return new WireReader(await connection.send(out));
  }

  private assertNoError(code: number): void {
    if (code === 0) return;
    const problem = `Kafka refused the offsets of group ${this.group}: ${describeErrorCode(code)}.`;
    throw code === GROUP_AUTHORIZATION_FAILED
      ? new GroupNotGranted(`${problem} Grant this user Read on the group.`)
      : new Error(problem);
  }
}

function writeInt64(out: ByteWriter, value: number): void {
  writeInt32(out, Math.floor(value / 2 ** 32));
  writeInt32(out, value | 0);
}
