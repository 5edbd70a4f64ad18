import { ByteWriter, Fragment } from '../../bytes/byte-writer.js';
import type { ChangeRecord, RecordKind } from '../../record/change-record.js';
import { fieldIndex, required, type Schema, type Struct, type Value } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import type { AvroConverter } from '../avro/index.js';
import type { Converter, ConverterContext, Encoder, Format } from '../converter.js';
import type { ConfigureFormat } from '../format-settings.js';
import { jsonConverter } from '../json/index.js';
import { jsonOptions } from '../json/options.js';
import { JsonWriter } from '../json/writer.js';
import { attributesOf, CloudEvent, EventShape, type Attribute } from './attributes.js';
import { cloudEventsOptions, type CloudEventsOptions } from './options.js';
import { partsOf, requireHeader, Selection, type Parts } from './parts.js';

const DATA = Fragment.of(',"data":');
const EVENT_TYPES: Partial<Record<RecordKind, string>> = {
  ddl: 'SchemaChangeEvent',
  heartbeat: 'HeartbeatEvent',
  transaction: 'TransactionEvent',
  notification: 'NotificationEvent',
};

export const configure: ConfigureFormat = async (settings) => {
  const options = settings.read(cloudEventsOptions);
  const json = settings.under('json.').read(jsonOptions);
  const createAvro =
    options.dataFormat === 'avro'
      ? (await import('../avro/index.js')).configure(settings.under('avro.'))
      : undefined;
  return ({ source }) =>
    new CloudEventsConverter(options, source, jsonConverter(json), createAvro?.());
};

/** An event's `data`. */
interface Data {
  readonly schema: Schema;
  of(value: Value): Value;
}

/** Events in the structured mode, with the attributes that Debezium gives them. */
class CloudEventsConverter implements Converter {
  readonly format: Format;
  private readonly writer = new JsonWriter({
    numericDecimals: false,
    replaceNullWithDefault: false,
  });
  private readonly avroData = new ByteWriter();

  constructor(
    private readonly options: CloudEventsOptions,
    private readonly source: ConverterContext['source'],
    private readonly json: Converter,
    /** Only if the data is Avro. */
    private readonly avro: AvroConverter | undefined,
  ) {
    const { eventFormat } = options;
    const content = eventFormat === 'json' ? 'json' : 'binary';
    this.format = { content, mediaType: `application/cloudevents+${eventFormat}` };
  }

  async encoderFor(topic: string, schema: Schema, first: ChangeRecord): Promise<Encoder> {
    const parts = partsOf(schema, first, this.options.fromHeaders.envelope);
    const data = this.dataOf(schema, parts, first);
    const encode = this.avro
      ? await this.withAvroData(this.avro, topic, data, parts, first)
      : await this.withJsonData(topic, data, parts, first);
    return (value, out, record) => value !== null && encode(value, out, record);
  }

  private async withJsonData(
    topic: string,
    data: Data,
    parts: Parts,
    first: ChangeRecord,
  ): Promise<Encoder> {
    const { writer } = this;
    const encodeData = await this.json.encoderFor(topic, data.schema, first);
    const shape = this.shapeOf(parts, first, { datacontenttype: 'application/json' }, []);
    return (value, out, record) => {
      writer.out = out;
      writer.struct(new CloudEvent(shape, record));
      // Reopens the object, since `data` has a style of its own and may have its schema with it.
      out.length--;
      out.fragment(DATA);
      encodeData(data.of(value), out, record);
      out.byte(0x7d);
      return true;
    };
  }

  private async withAvroData(
    avro: AvroConverter,
    topic: string,
    data: Data,
    parts: Parts,
    first: ChangeRecord,
  ): Promise<Encoder> {
    const { avroData } = this;
    const isAvroEvent = this.options.eventFormat === 'avro';
    const id = await avro.idOf(isAvroEvent ? `${topic}-data` : topic, data.schema, first);
    const encodeData = avro.encoderWith(id, data.schema);
    const attribute: Attribute = {
      name: 'data',
      schema: required('bytes'),
      write: (_event, writer) => writer.bytes(avroData.buffer, 0, avroData.length),
    };
    const dataschema = `${avro.registry.url}/schemas/ids/${id}`;
    const shape = this.shapeOf(parts, first, { datacontenttype: 'application/avro', dataschema }, [
      attribute,
    ]);
    const encodeEvent = isAvroEvent ? await avro.encoderFor(topic, shape.schema, first) : undefined;
    return (value, out, record) => {
      avroData.clear();
      encodeData(data.of(value), avroData, record);
      const event = new CloudEvent(shape, record);
      if (encodeEvent) return encodeEvent(event, out, record);
      this.writer.out = out;
      this.writer.struct(event);
      return true;
    };
  }

  private shapeOf(
    parts: Parts,
    first: ChangeRecord,
    content: { datacontenttype: string; dataschema?: string },
    more: Attribute[],
  ): EventShape {
    const { options } = this;
    const { connector, name } = this.source;
    const constants = {
      source: `/debezium/${connector}/${name}`,
      type: `io.debezium.connector.${connector}.${EVENT_TYPES[first.kind] ?? 'DataChangeEvent'}`,
      isChange: !EVENT_TYPES[first.kind],
      ...content,
    };
    const source = parts.op && (parts.source?.read(first) as Struct);
    const database = source ? [readField(source, fieldIndex(source.schema, 'db')) as string] : [];
    const schemaName = options.schemaName ?? [name, ...database, 'CloudEvents.Envelope'].join('.');
    return new EventShape(schemaName, parts, [...attributesOf(constants, parts, options), ...more]);
  }

  /** Debezium's MySQL connector keeps only the two images of an envelope; MariaDB's keeps it all. */
  private dataOf(schema: Schema, { op }: Parts, first: ChangeRecord): Data {
    if (schema.type !== 'struct' || !op) return { schema, of: (value) => value };
    const { fromHeaders, namesDataByHeader } = this.options;
    const { connector } = this.source;
    const images = ['before', 'after'].map((image) => fieldIndex(schema, image));
    const keepsAll = fromHeaders.envelope || connector !== 'mysql' || images.includes(-1);
    const places = keepsAll ? schema.fields.map((_, place) => place) : images;
    const name =
      namesDataByHeader && fromHeaders.dataSchemaName
        ? (requireHeader(first, 'dataSchemaName') as string)
        : `io.debezium.connector.${connector}.Data`;
    const fields = places.map((place) => schema.fields[place]!);
    const selected = { type: 'struct', name, optional: false, fields } as const;
    return { schema: selected, of: (value) => new Selection(selected, places, value as Struct) };
  }
}
