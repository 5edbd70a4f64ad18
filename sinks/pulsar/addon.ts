// pulsar-client is optional, and npm removes it if its download fails. So its types are ours.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { FatalError, messageOf } from '../../src/index.js';

export interface OutgoingMessage {
  data: Buffer;
  partitionKey: string;
  properties?: Record<string, string>;
}

export interface Producer {
  send(message: OutgoingMessage): Promise<unknown>;
  flush(): Promise<unknown>;
  close(): Promise<unknown>;
}

export interface Client {
  createProducer(config: object): Promise<Producer>;
  getPartitionsForTopic(topic: string): Promise<string[]>;
  close(): Promise<unknown>;
}

type LogHandler = (level: number, file: string, line: number, text: string) => void;

export type AuthenticationClass = `Authentication${'Token' | 'Tls' | 'Basic' | 'Oauth2'}`;

export type Addon = Record<AuthenticationClass, new (params: object) => object> & {
  Client: { new (config: object): Client; setLogHandler(handler: LogHandler | null): void };
  LogLevel: { WARN: number };
};

export function loadAddon(): Addon {
  try {
    return createRequire(import.meta.url)('pulsar-client');
  } catch (error) {
    const home = fileURLToPath(new URL('../../..', import.meta.url));
    const cause = messageOf(error).split('\n')[0];
    throw new FatalError(
      `The pulsar sink needs the optional package pulsar-client and its native addon (${cause}).`,
      `In ${home}, run \`npm install --include=optional --ignore-scripts\` if the package is missing, ` +
        'then `npm explore pulsar-client -- npm run install`, which downloads the addon from archive.apache.org.',
    );
  }
}
