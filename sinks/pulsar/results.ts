// The addon's errors have no code: their text ends with the name of the native client's result.
import { FatalError, messageOf } from '../../src/index.js';
import { PREFIX } from './options.js';

export function resultOf(error: unknown): string {
  return messageOf(error).split(': ').at(-1)!;
}

const FATAL: Readonly<Record<string, [problem: string, remedy: string]>> = {
  AuthenticationError: [
    'refused the credentials',
    `Check ${PREFIX}client.authPluginClassName and client.authParams.`,
  ],
  AuthorizationError: ['refused access', 'Grant the role the permission to produce.'],
  IncompatibleSchema: [
    'refused the schema',
    'Text formats are sent as STRING and binary ones as BYTES: use a topic that allows that.',
  ],
  ResultProducerFenced: [
    'gave exclusive access to another producer',
    `Stop that one, or change ${PREFIX}producer.accessMode.`,
  ],
  TopicTerminated: ['takes no more records, as it is terminated', 'Use another topic.'],
};

export function throwIfFatal(result: string, subject: string): void {
  const fatal = FATAL[result];
  if (fatal) throw new FatalError(`Pulsar ${fatal[0]} (${subject}).`, fatal[1]);
}

export const MISSING_TOPIC: Readonly<Record<string, string>> = {
  TopicNotFound: 'the topic or its namespace does not exist, and the broker does not create it',
  InvalidTopicName: 'the name is not one that Pulsar allows',
};
