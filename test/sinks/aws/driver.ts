// What the drivers of the AWS sinks share.
import { useDummyCredentials } from '../../../tools/servers/aws/front.js';
import { startMoto } from '../../../tools/servers/moto.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { SKIPPED, WRONG_SECRET } from '../conformance/suite.js';

/** `nameOf` gives a topic's stream or queue; `create` makes it, and returns further properties. */
export function awsDriver(sink, { start, nameOf, create, read, throttled }) {
  let emulator;
  let endpoint;
  return {
    sink,
    async start(proxyPort) {
      useDummyCredentials(WRONG_SECRET);
      endpoint = `http://${LOOPBACK}:${proxyPort}`;
      emulator = await start();
      return emulator.port;
    },
    stop: () => emulator.stop(),
    prepare: async (topic) => ({
      [`debezium.sink.${sink}.endpoint`]: endpoint,
      ...(await create(emulator, nameOf(topic))),
    }),
    read: (topic) => read(emulator, nameOf(topic)),
    binary: 'carried',
    crash: () => emulator.crash(),
    refusePart(topic) {
      emulator.fail(nameOf(topic), { code: throttled, every: 3, times: 12 });
      return () => emulator.counts(nameOf(topic)).refused;
    },
    wrongCredentials: () => ({ [`debezium.sink.${sink}.credentials.profile`]: 'wrong' }),
  };
}

/** For a FIFO queue or topic. */
export function entryDriver(sink, { create, trace }) {
  const decode = ({ value, headers }) => ({
    headers,
    value: headers['__tailrace.encoding'] === 'base64' ? Buffer.from(value, 'base64') : value,
  });
  return {
    ...awsDriver(sink, {
      start: () => startMoto(sink),
      nameOf: (topic) => `${topic.replaceAll('.', '-')}.fifo`,
      create: async (moto, name) => ({
        // Fewer lanes make fuller requests, and moto is slow.
        [`debezium.sink.${sink}.concurrency`]: 2,
        ...(await create(moto, name)),
      }),
      read: async (moto, name) => (await moto.messages(name)).map(decode),
      throttled: 'ThrottlingException',
    }),
    encodes: { key: undefined, nullKey: undefined, tombstone: SKIPPED, headers: { trace } },
  };
}
