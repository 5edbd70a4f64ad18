import { boolean, oneOf, text } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import { nameAdjustment, pattern, PREFIX, tuples } from '../common/options.js';
import { replacementProblems } from '../common/replacement.js';

const place = oneOf('header', 'envelope', 'partition');

const column = <const K extends string>(key: K, name: string, doc: string) =>
  ({ key, type: text, default: name, doc }) as const;

export const options = defineOptions({
  title: 'Transform `EventRouter`',
  prefix: PREFIX,
  options: {
    id: column('table.field.event.id', 'id', 'The column that becomes the header `id`.'),
    key: column('table.field.event.key', 'aggregateid', 'The column that becomes the key.'),
    payload: column('table.field.event.payload', 'payload', 'The column that becomes the value.'),
    routeBy: column('route.by.field', 'aggregatetype', 'The column that chooses the topic.'),
    regex: {
      key: 'route.topic.regex',
      type: pattern,
      default: '(?<routedByValue>.*)',
      doc: "Matches that column's value, which is itself the topic if it does not match.",
    },
    replacement: {
      key: 'route.topic.replacement',
      type: text,
      default: 'outbox.event.${routedByValue}',
      doc: 'The topic. In a file, write `$${routedByValue}`.',
    },
    tombstones: {
      key: 'route.tombstone.on.empty.payload',
      type: boolean,
      default: 'false',
      doc: 'Makes a tombstone of an event whose payload is null or blank.',
    },
    placements: {
      key: 'table.fields.additional.placement',
      type: tuples(`column:place[:name], the place being ${place.expected}`, (name, to, alias) => {
        const where = place.parse(to ?? '');
        return where && { column: name!, where, alias: alias ?? name! };
      }),
      doc: 'More columns to send. With one in the envelope, the value is `{payload, …}`.',
    },
    whenMissing: {
      key: 'table.field.additional.missing',
      type: oneOf('error', 'ignore'),
      doc: 'What to do if the table lacks one of those; by default it is an error.',
    },
    failsWhenMissing: {
      key: 'table.fields.additional.error.on.missing',
      type: boolean,
      default: 'true',
      doc: 'The older key for the same.',
    },
    version: {
      key: 'table.field.event.schema.version',
      type: text,
      doc: "An integer column that is the version of that envelope's schema.",
    },
    expands: {
      key: 'table.expand.json.payload',
      type: boolean,
      default: 'false',
      doc: 'Sends a JSON payload as structured data instead of as text.',
    },
    nulls: {
      key: 'table.json.payload.null.behavior',
      type: oneOf('ignore', 'optional_bytes'),
      default: 'ignore',
      doc: 'Leaves out its null members, or sends them as optional bytes.',
    },
    adjust: {
      key: 'field.name.adjustment.mode',
      ...nameAdjustment,
      doc: 'Makes the names of its members valid in Avro.',
    },
    onUpdate: {
      key: 'table.op.invalid.behavior',
      type: oneOf('warn', 'error', 'fatal'),
      default: 'warn',
      doc: 'Logs an update of the outbox at that level and drops it, or stops.',
    },
  },
  ignored: [
    'table.field.event.type',
    'table.field.event.timestamp',
    'tracing.span.context.field',
    'tracing.operation.name',
    'tracing.with.context.field.only',
  ],
  check: ({ regex, replacement }) =>
    replacementProblems('route.topic.replacement', regex, replacement),
});

export type Settings = ValuesOf<typeof options>;
