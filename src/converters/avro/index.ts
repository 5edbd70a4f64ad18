import { Fragment } from '../../bytes/byte-writer.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { Schema } from '../../record/schema.js';
import type { Converter, Encoder, Format } from '../converter.js';
import type { FormatSettings } from '../format-settings.js';
import { NameScope } from '../names.js';
import { ApicurioRegistry } from '../registry/apicurio.js';
import { ConfluentRegistry } from '../registry/confluent.js';
import { apicurioOptions, confluentOptions } from '../registry/options.js';
import { framing, requireId, type Registry } from '../registry/registry.js';
import { avroOptions } from './options.js';
import { avroSchemaOf, readsAlike, recordNameOf } from './schema.js';
import { AvroWriter } from './writer.js';

export function configure(settings: FormatSettings): () => AvroConverter {
  const { part } = settings;
  const { withMetadata } = settings.read(avroOptions);
  const confluent = settings.read(confluentOptions);
  const apicurio = settings.read(apicurioOptions);
  if (!confluent.url && !apicurio.url) {
    settings.report(
      `Avro needs a registry's URL in ${settings.keyOf('schema.registry.url')} or ${settings.keyOf('apicurio.registry.url')}.`,
    );
  }
  return () =>
    new AvroConverter(
      apicurio.url
        ? new ApicurioRegistry(apicurio, part, confluent.timeoutMs)
        : new ConfluentRegistry(confluent, part, 'AVRO'),
      withMetadata,
    );
}

export class AvroConverter implements Converter {
  readonly format: Format = { content: 'binary', mediaType: 'application/avro' };
  private readonly writer = new AvroWriter();
  private readonly names = new NameScope('schema');

  constructor(
    readonly registry: Registry,
    private readonly withMetadata: boolean,
  ) {}

  async encoderFor(topic: string, schema: Schema, first: ChangeRecord): Promise<Encoder> {
    return this.encoderWith(await this.idOf(topic, schema, first), schema);
  }

  idOf(topic: string, schema: Schema, first: ChangeRecord): Promise<number> {
    const { registry } = this;
    const text = avroSchemaOf(schema, this.withMetadata);
    const name = recordNameOf(schema);
    const subject = registry.subjectOf(topic, name);
    // Or else two tables would pass for versions of one.
    if (name && schema.name) this.names.claim(schema.name, `${subject.name} ${name}`);
    return requireId(registry, subject, first, async () => {
      if (registry.mode !== 'latest') return registry[registry.mode](subject, text);
      const latest = await registry.latest(subject);
      return latest && readsAlike(latest.schema, text) ? latest.id : undefined;
    });
  }

  encoderWith(id: number, schema: Schema): Encoder {
    const { writer } = this;
    const start = new Fragment(framing(this.registry, id));
    // Confluent's serialisers give bytes that stand alone no length.
    const isRaw =
      schema.type === 'bytes' && !schema.optional && this.registry instanceof ConfluentRegistry;
    return (value, out) => {
      if (value === null) return false;
      out.fragment(start);
      writer.out = out;
      if (isRaw) out.bytes(value as Buffer);
      else writer.value(schema, value);
      return true;
    };
  }
}
