import { boolean, oneOf, text } from '../../config/option-types.js';
import { defineOptions, type OptionType, type ValuesOf } from '../../config/option.js';
import { FORMAT_PREFIX } from '../format-settings.js';

const SETTABLE = ['id', 'type', 'traceparent', 'dataSchemaName'] as const;

/** What comes from headers. `envelope` is the source block, the operation and the transaction. */
type FromHeaders = Readonly<Record<'envelope' | (typeof SETTABLE)[number], boolean>>;

const metadataSource: OptionType<FromHeaders> = {
  expected: `value or header, then any of ${SETTABLE.join(', ')}, each with :generate or :header`,
  parse(written) {
    const [first, ...terms] = written.replace(/\s/g, '').toLowerCase().split(',');
    const term = new RegExp(`^(?:${SETTABLE.join('|')}):(?:generate|header)$`, 'i');
    if ((first !== 'value' && first !== 'header') || !terms.every((one) => term.test(one))) {
      return undefined;
    }
    const envelope = first === 'header';
    const isFromHeader = (name: string): boolean =>
      terms.findLast((one) => one.startsWith(`${name.toLowerCase()}:`))?.endsWith('header') ??
      envelope;
    const entries = SETTABLE.map((name) => [name, isFromHeader(name)]);
    return { envelope, ...Object.fromEntries(entries) } as FromHeaders;
  },
};

export const cloudEventsOptions = defineOptions({
  title: 'Format `cloudevents`',
  prefix: FORMAT_PREFIX,
  options: {
    eventFormat: {
      key: 'serializer.type',
      type: oneOf('json', 'avro'),
      default: 'json',
      doc: 'The format of the event; its options follow `json.` or `avro.`.',
    },
    dataFormat: {
      key: 'data.serializer.type',
      type: oneOf('json', 'avro'),
      default: 'json',
      doc: 'The format of its `data`.',
    },
    withExtensions: {
      key: 'extension.attributes.enable',
      type: boolean,
      default: 'true',
      doc: 'Adds the operation, the source block and the transaction as `iodebezium…` attributes.',
    },
    fromHeaders: {
      key: 'metadata.source',
      type: metadataSource,
      default: 'value,id:generate,type:generate,traceparent:header,dataSchemaName:generate',
      doc: 'What is taken from headers, as it must be for an outbox.',
    },
    withTrace: {
      key: 'opentelemetry.tracing.attributes.enable',
      type: boolean,
      default: 'false',
      doc: 'Adds `traceparent`, from the header of that name.',
    },
    namesDataByHeader: {
      key: 'schema.data.name.source.header.enable',
      type: boolean,
      default: 'false',
      doc: 'Lets `metadata.source` take the name of the schema of `data` from a header.',
    },
    schemaName: {
      key: 'schema.cloudevents.name',
      type: text,
      doc: "The name of an Avro event's schema; by default `<prefix>.<database>.CloudEvents.Envelope`.",
    },
  },
  // Names are adjusted wherever Avro needs it.
  ignored: ['schema.name.adjustment.mode'],
  check: ({ eventFormat, dataFormat }) =>
    eventFormat === 'avro' && dataFormat === 'json'
      ? ['CloudEvents with serializer.type=avro need data.serializer.type=avro too.']
      : [],
});

export type CloudEventsOptions = ValuesOf<typeof cloudEventsOptions>;
