// Every use of kafkajs's internals: its request codecs, error names and SASL exchanges. Its producer
// can report success and lose records, and its connection polls on timers, so neither is loaded.
import { createRequire } from 'node:module';
import { type FetchReply, readFetchReply } from './fetched.js';

const require = createRequire(import.meta.url);

/** A request and the means to read its reply. */
export interface Exchange<Reply = unknown> {
  readonly request: {
    readonly apiKey: number;
    readonly apiVersion: number;
    encode(): Promise<{ readonly buffer: Buffer }>;
  };
  readonly response: {
    decode(payload: Buffer): Promise<Reply>;
    /** Throws for the first error code in the reply, which hides the rest. */
    parse(reply: Reply): Promise<unknown>;
  };
}

export interface TopicMetadata {
  topic: string;
  topicErrorCode: number;
  partitionMetadata: { partitionId: number; leader: number }[];
}

interface NewTopic {
  topic: string;
  numPartitions?: number;
  replicationFactor?: number | undefined;
  configEntries?: { name: string; value: string }[];
}

interface InTransaction {
  transactionalId: string;
  producerId: string;
  producerEpoch: number;
}

type ByPartition<Part> = { topic: string; partitions: ({ partition: number } & Part)[] }[];

export interface Apis {
  listOffsets(request: { isolationLevel: number; topics: ByPartition<{ timestamp: number }> }): {
    responses: ByPartition<{ errorCode: number; offset: string }>;
  };
  fetch(request: {
    topics: ByPartition<{ fetchOffset: number; maxBytes: number }>;
    maxWaitTime: number;
    minBytes: number;
    maxBytes: number;
  }): FetchReply;
  apiVersions(request: object): { apiVersions: { apiKey: number; maxVersion: number }[] };
  metadata(request: { topics: readonly string[]; allowAutoTopicCreation: boolean }): {
    brokers: { nodeId: number; host: string; port: number }[];
    controllerId: number;
    topicMetadata: TopicMetadata[];
  };
  createTopics(request: { topics: NewTopic[]; timeout: number; validateOnly?: boolean }): {
    topicErrors: { topic: string; errorCode: number; errorMessage: string | null }[];
  };
  initProducerId(request: { transactionalId: string | null; transactionTimeout: number }): {
    errorCode: number;
    producerId: string;
    producerEpoch: number;
  };
  findCoordinator(request: { groupId: string; coordinatorType: number }): {
    errorCode: number;
    coordinator: { host: string; port: number };
  };
  addPartitionsToTxn(
    request: InTransaction & { topics: { topic: string; partitions: number[] }[] },
  ): {
    errors: { topic: string; partitionErrors: { errorCode: number }[] }[];
  };
  endTxn(request: InTransaction & { transactionResult: boolean }): { errorCode: number };
  describeConfigs(request: {
    resources: { type: number; name: string; configNames: string[] }[];
  }): { resources: { configEntries: { configValue: string | null }[] }[] };
}

export type RequestOf<Api extends keyof Apis> = Parameters<Apis[Api]>[0];
export type ReplyOf<Api extends keyof Apis> = ReturnType<Apis[Api]>;

/** By API key. */
export type Versions = Readonly<Record<number, { readonly maxVersion: number } | undefined>>;

const API_KEYS = {
  fetch: 1,
  listOffsets: 2,
  apiVersions: 18,
  metadata: 3,
  createTopics: 19,
  initProducerId: 22,
  findCoordinator: 10,
  addPartitionsToTxn: 24,
  endTxn: 26,
  describeConfigs: 32,
};

const NEWEST_FETCH = 10;

/** In the newest version that both sides speak. */
export function exchangeOf<Api extends keyof Apis>(
  api: Api,
  request: RequestOf<Api>,
  versions: Versions,
): Exchange<ReplyOf<Api>> {
  const codecs = require(`kafkajs/src/protocol/requests/${api}`) as {
    versions: string[];
    protocol(choice: { version: number }): (request: object) => Exchange<ReplyOf<Api>>;
  };
  const offered = versions[API_KEYS[api]]?.maxVersion ?? 0;
  const newest = api === 'fetch' ? NEWEST_FETCH : Math.max(...codecs.versions.map(Number));
  const version = Math.min(offered, newest);
  const exchange = codecs.protocol({ version })(request);
  if (api === 'fetch') {
    // kafkajs would unpack every batch at once, and slowly.
    const decode = async (payload: Buffer) => readFetchReply(payload, version) as ReplyOf<Api>;
    return { ...exchange, response: { ...exchange.response, decode } };
  }
  if (api === 'createTopics' && offered >= 4) {
    // Version 4 has the layout of 3, and allows the broker's default partitions and replication.
    Object.assign(exchange.request, { apiVersion: 4 });
  }
  if ('topics' in request && request.topics.length === 0) {
    // kafkajs writes no topics as null, which asks for all that the cluster has.
    Object.assign(exchange.request, { encode: async () => ({ buffer: Buffer.alloc(5) }) });
  }
  return exchange;
}

export function describeErrorCode(code: number): string {
  const { errorCodes } = require('kafkajs/src/protocol/error') as {
    errorCodes: { code: number; type: string; message: string }[];
  };
  const known = errorCodes.find((error) => error.code === code);
  return known ? `${known.type} (${known.message})` : `error code ${code}`;
}

export type SaslLogin =
  | { readonly mechanism: string; readonly username: string; readonly password: string }
  | { readonly mechanism: string; readonly initialResponse: Buffer };

const ignore = () => {};
const silentLogger = { debug: ignore, error: ignore, namespace: (): object => silentLogger };

/** Returns how many milliseconds the session lasts, or 0 for no limit. */
export async function authenticate(
  login: SaslLogin,
  versions: Versions,
  call: (exchange: Exchange) => Promise<unknown>,
): Promise<number> {
  const Authenticator = require('kafkajs/src/broker/saslAuthenticator') as new (
    ...parts: [connection: object, logger: object, versions: Versions, framed: boolean]
  ) => { authenticate(): Promise<void>; sessionLifetime: string };
  const connection = {
    sasl: 'initialResponse' in login ? singleStep(login) : { ...login },
    send: async (exchange: Exchange) => exchange.response.parse(await call(exchange)),
  };
  const authenticator = new Authenticator(connection, silentLogger, versions, true);
  await authenticator.authenticate();
  return Number(authenticator.sessionLifetime);
}

/** kafkajs's own OAUTHBEARER takes a refusal, which comes as a challenge, for success. */
function singleStep({ mechanism, initialResponse }: SaslLogin & { initialResponse: Buffer }) {
  const framed = Buffer.concat([Buffer.alloc(4), initialResponse]);
  framed.writeInt32BE(initialResponse.length);
  const step = {
    request: { encode: async () => framed },
    response: {
      decode: async (challenge: Buffer) => challenge.toString('utf8', 4),
      async parse(challenge: string) {
        if (challenge !== '') throw new Error(`The token was refused: ${challenge}`);
      },
    },
  };
  return {
    mechanism,
    authenticationProvider: (host: { saslAuthenticate(step: object): Promise<void> }) => ({
      authenticate: () => host.saslAuthenticate(step),
    }),
  };
}
