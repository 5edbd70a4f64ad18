import Pulsar from 'pulsar-client';
import type { Pulsar as PulsarServer } from './pulsar.js';

// The addon keeps reading the first client's log level, for the sinks' clients too.
const clients: Pulsar.Client[] = [];

export function dialPulsar({ url, token }: PulsarServer): Pulsar.Client {
  const authentication = new Pulsar.AuthenticationToken({ token });
  const logLevel = Pulsar.LogLevel.WARN;
  clients.push(new Pulsar.Client({ serviceUrl: url, authentication, logLevel }));
  return clients.at(-1)!;
}

/** All that a topic holds. */
export async function* readPulsar(client: Pulsar.Client, topic: string) {
  const reader = await client.createReader({ topic, startMessageId: Pulsar.MessageId.earliest() });
  while (reader.hasNext()) yield await reader.readNext();
  await reader.close();
}
