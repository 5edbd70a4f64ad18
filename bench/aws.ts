// What the benchmarks of the AWS sinks share.
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { adminConfig, REGION, useDummyCredentials } from '../tools/servers/aws/front.js';
import type { Properties } from '../tools/support/properties.js';
import type { SinkServer } from './sink.js';

interface Emulator {
  endpoint: string;
  counts(name: string): { stored: number };
  stop(): Promise<void>;
}

/** `create` makes the stream, queue or topic of a name, and returns further options of the sink. */
export function awsServer(
  sink: string,
  emulator: Emulator,
  nameOf: (topic: string) => string,
  create: (name: string) => Promise<Properties | void>,
): SinkServer {
  useDummyCredentials();
  return {
    async prepare(topic) {
      const own = (await create(nameOf(topic))) ?? {};
      const options = Object.entries({ region: REGION, endpoint: emulator.endpoint, ...own });
      return Object.fromEntries(
        options.map(([key, value]) => [`debezium.sink.${sink}.${key}`, value]),
      );
    },
    count: async (topic) => emulator.counts(nameOf(topic)).stored,
    stop: () => emulator.stop(),
  };
}

export const fifoName = (topic: string): string => `${topic.replaceAll('.', '-')}.fifo`;

export function clientConfig(sink: string, properties: Properties) {
  const { port } = new URL(String(properties[`debezium.sink.${sink}.endpoint`]));
  return { ...adminConfig(Number(port)), requestHandler: new NodeHttpHandler() };
}
