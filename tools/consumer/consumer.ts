import { pythonWith } from '../install/python.js';
import { run } from '../support/child.js';
import { projectPath } from '../support/project.js';

/** A key or value in the Confluent framing. */
interface FramedMessage {
  topic: string;
  part: 'key' | 'value';
  base64: string;
}

export function installConsumer(): Promise<string> {
  return pythonWith('confluent-kafka-2.16.1', [
    'confluent-kafka[avro,protobuf]==2.16.1',
    'grpcio-tools',
  ]);
}

/**
 * Decodes messages with Confluent's Python deserialisers, into one line of JSON each. With
 * `readerId`, Protobuf is read by the code generated from that schema rather than from its own.
 */
export async function consume(
  registryUrl: string,
  messages: FramedMessage[],
  readerId?: number,
): Promise<string[]> {
  const script = projectPath('tools/consumer/consumer.py');
  const input = JSON.stringify({ registryUrl, messages, readerId });
  return (await run([await installConsumer(), script], { input })).split('\n');
}
