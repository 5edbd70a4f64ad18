// Debezium's notices of a snapshot's steps, for the log and as records.
import { randomUUID } from 'node:crypto';
import { listOf, oneOf, text } from '../config/option-types.js';
import { defineOptions, type ValuesOf } from '../config/option.js';
import type { Logger } from '../monitor/logger.js';
import type { ChangeRecord, RecordOrigin } from '../record/change-record.js';
import { required, structSchema } from '../record/schema.js';
import { PlainStruct } from '../record/values.js';
import type { Notification } from '../source/backfill.js';
import type { Source } from '../source/source.js';

export const notificationOptions = defineOptions({
  title: 'Notifications',
  prefix: 'debezium.source.notification.',
  options: {
    channels: {
      key: 'enabled.channels',
      type: listOf(oneOf('log', 'sink', 'jmx')),
      doc: 'Where the [steps of snapshots](signals.md#notifications) are told; `jmx` has no effect.',
    },
    topic: { key: 'sink.topic.name', type: text, doc: 'The topic of the `sink` channel.' },
  },
  check: ({ channels, topic }) =>
    channels?.includes('sink') && topic === undefined
      ? ['The sink channel needs debezium.source.notification.sink.topic.name.']
      : [],
});

const STRING = required('string');
const named = (name: string) => ({ name: `io.debezium.connector.common.${name}`, version: 1 });
const KEY = structSchema({ id: STRING }, named('NotificationKey'));
const VALUE = structSchema(
  {
    id: STRING,
    type: STRING,
    aggregate_type: STRING,
    additional_data: { type: 'map', keys: STRING, values: STRING, optional: true },
    timestamp: required('int64'),
  },
  named('Notification'),
);
const ORIGIN: RecordOrigin = {
  table: null,
  hasSecretKey: false,
  describePosition: () => 'a step of a snapshot',
};
/** They are values of rows, which no log may hold. */
const KEY_DETAILS = new Set(['maximum_key', 'last_processed_key']);

/** The source itself if no channel is enabled. */
export function withNotifications(
  source: Source,
  { channels = [], topic }: ValuesOf<typeof notificationOptions>,
  log: Logger,
): Source {
  const [logs, sends] = [channels.includes('log'), channels.includes('sink')];
  if (!logs && !sends) return source;
  return {
    ...source,
    async *read(saved, options) {
      for await (const batch of source.read(saved, options)) {
        const { notifications = [] } = batch;
        if (logs) for (const notice of notifications) log.info(logLine(notice, source.name));
        if (sends && notifications.length > 0) {
          const notices = notifications.map((notice) => recordOf(notice, source.name, topic!));
          yield { ...batch, records: [...batch.records, ...notices] };
        } else yield batch;
      }
    },
  };
}

/** As Debezium words it, so that alerts on its log carry over. */
function logLine({ id, aggregate, type, details }: Notification, prefix: string): string {
  const data = Object.entries({ connector_name: prefix, ...details })
    .filter(([name]) => !KEY_DETAILS.has(name))
    .map(([name, value]) => `${name}=${value}`)
    .join(', ');
  const head = `id='${id}', aggregateType='${aggregate}', type='${type}'`;
  return `[Notification Service]  {${head}, additionalData={${data}}, timestamp=${Date.now()}}`;
}

function recordOf(notice: Notification, prefix: string, topic: string): ChangeRecord {
  const { id, aggregate, type, details } = notice;
  const data = new Map(Object.entries({ connector_name: prefix, ...details }));
  return {
    kind: 'notification',
    origin: ORIGIN,
    id: `${prefix}/notification/${randomUUID()}`,
    topic,
    partition: null,
    keySchema: KEY,
    key: new PlainStruct(KEY, [id]),
    valueSchema: VALUE,
    value: new PlainStruct(VALUE, [id, type, aggregate, data, Date.now()]),
    headers: [],
  };
}
