import { once } from 'node:events';
import type http from 'node:http';
import { createRequire } from 'node:module';
import { Kinesis, type StreamDescriptionSummary } from '@aws-sdk/client-kinesis';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { freePort, LOOPBACK } from '../support/ports.js';
import { until } from '../support/until.js';
import { adminConfig, startFront } from './aws/front.js';
import { kinesis } from './aws/protocols.js';

const SHARDS = 2;
const PAGE = 10_000;

/** kinesalite, in this process. */
export async function startKinesis() {
  const kinesalite = createRequire(import.meta.url)('kinesalite') as (o: object) => http.Server;
  const emulator = kinesalite({ createStreamMs: 0, shardLimit: 10_000 });
  const port = await freePort();
  await once(emulator.listen(port, LOOPBACK), 'listening');
  const admin = new Kinesis({ ...adminConfig(port), requestHandler: new NodeHttpHandler() });

  const settings = new Map<string | undefined, Partial<StreamDescriptionSummary>>();
  const front = await startFront(kinesis, port, (body) => {
    const reply = JSON.parse(body) as { StreamDescriptionSummary?: StreamDescriptionSummary };
    const summary = reply.StreamDescriptionSummary;
    if (summary) Object.assign(summary, settings.get(summary.StreamName));
    return JSON.stringify(reply);
  });

  async function readShard(StreamName: string, ShardId: string | undefined) {
    const start = { StreamName, ShardId, ShardIteratorType: 'TRIM_HORIZON' } as const;
    let { ShardIterator } = await admin.getShardIterator(start);
    const pages = [];
    do {
      const page = await admin.getRecords({ ShardIterator, Limit: PAGE });
      pages.push(page.Records ?? []);
      ShardIterator = page.NextShardIterator;
    } while (pages.at(-1)!.length === PAGE);
    return pages.flat().map(({ PartitionKey, Data }) => ({
      key: PartitionKey,
      value: Buffer.from(Data!),
    }));
  }

  return {
    ...front,
    /** `reported` is only added to the stream's description. */
    async createStream(StreamName: string, reported: Partial<StreamDescriptionSummary> = {}) {
      settings.set(StreamName, reported);
      await admin.createStream({ StreamName, ShardCount: SHARDS });
      await until('the stream', async () => {
        const { StreamDescription } = await admin.describeStream({ StreamName });
        return StreamDescription?.StreamStatus === 'ACTIVE';
      });
    },
    /** Shard after shard. */
    async records(StreamName: string) {
      const { Shards = [] } = await admin.listShards({ StreamName });
      return (
        await Promise.all(Shards.map(({ ShardId }) => readShard(StreamName, ShardId)))
      ).flat();
    },
    async stop() {
      admin.destroy();
      await front.close();
      emulator.closeAllConnections();
      await new Promise((resolve) => emulator.close(resolve));
    },
  };
}
