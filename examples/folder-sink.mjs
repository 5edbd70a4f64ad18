// A sink of your own: appends each topic's values to a file of its name, in a folder that exists.
//
//   debezium.sink.type=./folder-sink.mjs
//   debezium.sink.folder.path=changes
import { access, appendFile, constants } from 'node:fs/promises';
import { join } from 'node:path';
import { defineOptions, defineSink, FatalError, types } from 'tailrace';

export default defineSink({
  options: defineOptions({
    title: 'Folder sink',
    prefix: 'debezium.sink.folder.',
    options: {
      path: { key: 'path', type: types.text, required: true, doc: 'Where the files go.' },
    },
  }),

  create({ path }, { formats }) {
    if (formats.value.content !== 'json') {
      throw new FatalError('It writes lines of JSON.', 'Set debezium.format.value=json.');
    }
    return {
      // Each send holds one topic's messages, and four topics are written at once.
      limits: { deliveryTimeoutMs: 30_000, laneOf: ({ topic }) => topic, concurrency: 4 },
      skips: ({ valueSize }) => valueSize < 0,
      open: () => access(path, constants.W_OK),
      // If this throws, Tailrace waits and calls it again with the same messages.
      async send(messages) {
        const file = join(path, `${encodeURIComponent(messages[0].topic)}.jsonl`);
        const lines = messages.map(({ value }) => `${value.toString()}\n`).join('');
        await appendFile(file, lines, { flush: true });
        return [];
      },
      async close() {},
    };
  },
});
