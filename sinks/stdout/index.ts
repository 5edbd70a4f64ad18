import {
  ByteWriter,
  defineOptions,
  defineSink,
  FatalError,
  type Format,
  type Message,
  type SinkContext,
} from '../../src/index.js';

const options = defineOptions({
  title: 'Sink `stdout`',
  prefix: 'debezium.sink.stdout.',
  options: {},
});

/** One compact line of JSON a record. */
export default defineSink({
  options,
  create(_values, { formats }) {
    const lines = new ByteWriter(1 << 20);
    return {
      limits: { deliveryTimeoutMs: 0, batchBytes: 1 << 20 },
      async open() {
        // Each write's callback gets the error too, and reports it.
        process.stdout.on('error', ignore);
      },
      async send(messages) {
        lines.clear();
        for (const message of messages) writeLine(lines, message, formats);
        await writeToStdout(lines.buffer.subarray(0, lines.length));
        return [];
      },
      async close() {
        process.stdout.off('error', ignore);
      },
    };
  },
});

function ignore(): void {}

function writeLine(out: ByteWriter, message: Message, formats: SinkContext['formats']): void {
  out.text(`{"topic":${JSON.stringify(message.topic)}`);
  if (formats.key.content === 'json' && message.keySize >= 0) {
    out.text(',"key":');
    message.writeKey(out);
  } else {
    out.text(`,${member('key', message.key, formats.key)}`);
  }
  if (formats.value.content === 'json' && message.valueSize >= 0) {
    out.text(',"value":');
    message.writeValue(out);
  } else {
    out.text(`,${member('value', message.value, formats.value)}`);
  }
  const headers = message.headers.map(({ name, value }) => member(name, value, formats.header));
  out.text(`,"headers":{${headers.join(',')}}}\n`);
}

function member(name: string, bytes: Buffer | null, { content }: Format): string {
  if (bytes === null) return `${JSON.stringify(name)}:null`;
  if (content === 'json') return `${JSON.stringify(name)}:${bytes.toString()}`;
  if (content === 'text') return `${JSON.stringify(name)}:${JSON.stringify(bytes.toString())}`;
  return `${JSON.stringify(`${name}Base64`)}:"${bytes.toString('base64')}"`;
}

function writeToStdout(bytes: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(bytes, (error) => {
      if (error) reject(new FatalError(`Cannot write to standard output: ${error.message}.`));
      else resolve();
    });
  });
}
