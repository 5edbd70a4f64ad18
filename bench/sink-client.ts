// The process that times a sink's client library. It reads a ClientJob and prints its figures.
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import type { PrintedRecord } from '../tools/gateway.js';
import type { Properties } from '../tools/support/properties.js';
import { loadSinkBench, type ReadyMessage } from './sink.js';

export interface ClientJob {
  sink: string;
  topic: string;
  properties: Properties;
  /** What the `stdout` sink printed for the backlog. */
  messagesFile: string;
}

const { sink, topic, properties, messagesFile } = (await json(process.stdin)) as ClientJob;
const messages: ReadyMessage[] = [];
for await (const line of createInterface(fs.createReadStream(messagesFile))) {
  const { key, value } = JSON.parse(line) as PrintedRecord;
  messages.push({
    key: Buffer.from(JSON.stringify(key)),
    value: Buffer.from(JSON.stringify(value)),
  });
}
const sendAll = await (await loadSinkBench(sink)).connect(properties, topic, messages);
const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
await sendAll();
const { user, system } = process.cpuUsage(cpuBefore);
const figures = {
  recordsPerSecond: (messages.length * 1000) / (performance.now() - startedAt),
  cpuMicrosPerRecord: (user + system) / messages.length,
};
process.stdout.write(`${JSON.stringify(figures)}\n`, () => process.exit());
