import type { Message, RecordKind, SendFailure } from '../../src/index.js';

/** These records have topics of their own, which are easily forgotten. */
const HOW_TO_STOP: Partial<Record<RecordKind, string>> = {
  ddl: 'It takes schema changes, which debezium.source.include.schema.changes=false turns off',
  heartbeat: 'It takes heartbeats, which debezium.source.heartbeat.interval.ms=0 turns off',
  notification:
    'It takes notifications, which debezium.source.notification.enabled.channels=log turns off',
  transaction:
    'It takes transaction markers, which debezium.source.provide.transaction.metadata=false turns off',
};

export const RENAME_TOPIC = 'rename the topic with a transform such as RegexRouter';

export function missingDestination(messages: readonly Message[], problem: string): SendFailure[] {
  const advice = HOW_TO_STOP[messages[0]!.kind];
  const reason = advice ? `${problem}. ${advice}` : problem;
  return [{ verdict: 'no-destination', messages, reason }];
}
