import path from 'node:path';
import { QUICK_JVM, jdkProgram } from '../../../tools/install/java.js';
import { installKafka } from '../../../tools/servers/kafka.js';
import { run } from '../../../tools/support/child.js';

/** See JavaPeer.java. */
export async function askJava(bootstrap, topic, twinTopic) {
  const java = [await jdkProgram('java'), ...QUICK_JVM, '-cp', await installKafka()] as const;
  const source = path.join(import.meta.dirname, 'JavaPeer.java');
  const [names, ...lines] = (await run([...java, source, bootstrap, topic, twinTopic])).split('\n');
  const records = lines.map((line) => {
    const [partition, javaPartition, timestamp, ...fields] = line.split(' ');
    return { partition, javaPartition, timestamp: Number(timestamp), fields: fields.join(' ') };
  });
  return { propertyNames: names.split(' '), records };
}

/** A message as `fields` shows it. */
export function fieldsOf({ key, value, headers }) {
  const parts = [key, value, ...headers.flatMap(({ name, value }) => [Buffer.from(name), value])];
  return parts.map((bytes) => (bytes ? `x${bytes.toString('hex')}` : 'null')).join(' ');
}
