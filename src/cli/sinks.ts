import { sinkLoaders } from '../../sinks/index.js';
import { oneOf } from '../config/option-types.js';
import { defineOptions } from '../config/option.js';
import type { Settings } from '../config/settings.js';
import type { Sink, SinkContext } from '../engine/sink.js';

export const sinkOptions = defineOptions({
  title: 'Sink',
  prefix: 'debezium.sink.',
  options: {
    type: {
      key: 'type',
      type: oneOf(...Object.keys(sinkLoaders)),
      required: true,
      doc: 'Where records go.',
    },
  },
});

/** Those of Debezium Server, whose keys may be left in a file that has moved to another sink. */
const DEBEZIUM_SINKS =
  'eventhubs fluss http iceberg infinispan instructlab jdbc kafka kinesis milvus nats-jetstream nats-streaming pravega pubsub pubsublite pulsar qdrant rabbitmq rabbitmqstream redis rocketmq sns sqs';

export interface NamedSink {
  readonly name: string;
  readonly sink: Sink;
}

/** Reads the options now; call the result once they are known to be valid. */
export async function configureSink(
  settings: Settings,
): Promise<(context: SinkContext) => NamedSink> {
  const name = settings.read(sinkOptions).type;
  for (const other of [...Object.keys(sinkLoaders), ...DEBEZIUM_SINKS.split(' ')]) {
    if (other !== name) settings.ignore(`${sinkOptions.prefix}${other}.`);
  }
  const plugin = (await sinkLoaders[name]?.())?.default;
  const values = plugin && settings.read(plugin.options);
  return (context) => ({ name, sink: plugin!.create(values!, context) });
}
