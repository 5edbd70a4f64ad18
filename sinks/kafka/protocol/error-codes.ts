import { FatalError } from '../../../src/index.js';
import { describeErrorCode } from './kafkajs.js';

export const Code = {
  none: 0,
  offsetOutOfRange: 1,
  corruptMessage: 2,
  unknownTopicOrPartition: 3,
  leaderNotAvailable: 5,
  notLeader: 6,
  messageTooLarge: 10,
  coordinatorLoading: 14,
  coordinatorNotAvailable: 15,
  notCoordinator: 16,
  invalidTopic: 17,
  recordListTooLarge: 18,
  invalidRequiredAcks: 21,
  topicAuthorizationFailed: 29,
  clusterAuthorizationFailed: 31,
  invalidTimestamp: 32,
  unsupportedVersion: 35,
  topicAlreadyExists: 36,
  invalidConfig: 40,
  invalidRequest: 42,
  unsupportedForMessageFormat: 43,
  policyViolation: 44,
  outOfOrderSequence: 45,
  duplicateSequence: 46,
  invalidProducerEpoch: 47,
  invalidTransactionState: 48,
  invalidProducerIdMapping: 49,
  invalidTransactionTimeout: 50,
  concurrentTransactions: 51,
  transactionalIdAuthorizationFailed: 53,
  operationNotAttempted: 55,
  unknownProducerId: 59,
  unsupportedCompression: 76,
  invalidRecord: 87,
  producerFenced: 90,
} as const;

/** A broker no longer agrees with a producer on its identity, its numbering or its transaction. */
export const OUT_OF_STEP: readonly number[] = [
  Code.outOfOrderSequence,
  Code.invalidProducerEpoch,
  Code.invalidTransactionState,
  Code.invalidProducerIdMapping,
  Code.unknownProducerId,
  Code.producerFenced,
];

export const PRODUCER = 'debezium.sink.kafka.producer.';

const WITHOUT_IDEMPOTENCE = `set ${PRODUCER}enable.idempotence=false, which lets a retry double records.`;

const REMEDIES: Readonly<Record<number, string>> = {
  [Code.invalidTopic]: 'Route the records to a name that is not internal and collides with none.',
  [Code.invalidRequiredAcks]: `Set ${PRODUCER}acks=all.`,
  [Code.topicAuthorizationFailed]:
    'Grant this user Write on the topic, and Create if it does not exist: kafka-acls --add --producer --allow-principal User:<name> --topic <topic>.',
  [Code.clusterAuthorizationFailed]: `Grant this user Write on its topics (before Kafka 2.8, also IdempotentWrite on the cluster), or ${WITHOUT_IDEMPOTENCE}`,
  [Code.invalidTimestamp]: "Set this machine's clock, or the broker's, right.",
  [Code.unsupportedVersion]: 'Use Kafka 2.1 or later.',
  [Code.unsupportedForMessageFormat]: `Raise the topic's message.format.version, or ${WITHOUT_IDEMPOTENCE}`,
  [Code.policyViolation]: "See the cluster's policy for the topic.",
  [Code.invalidTransactionTimeout]: `Lower ${PRODUCER}transaction.timeout.ms to the brokers' transaction.max.timeout.ms.`,
  [Code.transactionalIdAuthorizationFailed]: 'Grant this user Write on the transactional id.',
  [Code.unsupportedCompression]: `Choose another ${PRODUCER}compression.type.`,
  [Code.invalidRecord]: "The broker's log names the validation that failed.",
};

/** Words an error code, or throws if retrying cannot cure it. `action` completes "refused to". */
export function explainOrThrow(code: number, action: string): string {
  const problem = `Kafka refused to ${action}: ${describeErrorCode(code)}.`;
  const remedy = REMEDIES[code];
  if (remedy !== undefined) throw new FatalError(problem, remedy);
  return problem;
}
