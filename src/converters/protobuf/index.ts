import { Fragment } from '../../bytes/byte-writer.js';
import { FatalError, messageOf } from '../../errors.js';
import type { ChangeRecord } from '../../record/change-record.js';
import { structSchema, type Schema, type Struct } from '../../record/schema.js';
import { PlainStruct } from '../../record/values.js';
import type { Converter, Encoder, Format } from '../converter.js';
import type { ConfigureFormat } from '../format-settings.js';
import { plainFullName } from '../names.js';
import { ConfluentRegistry } from '../registry/confluent.js';
import { confluentOptions } from '../registry/options.js';
import { framing, requireId, type Subject } from '../registry/registry.js';
import { layOut, UNNAMED, type LaidOut } from './layout.js';
import { describes } from './numbering.js';
import { protobufOptions, type ProtobufOptions } from './options.js';
import { parseProto, printProto, type ProtoMessage } from './proto-file.js';
import { ProtobufWriter } from './writer.js';

/** Follows the id, and means the schema's first message. */
const FIRST_MESSAGE = Buffer.of(0);

export const configure: ConfigureFormat = (settings) => {
  const options = settings.read(protobufOptions);
  const confluent = settings.read(confluentOptions);
  if (!confluent.url) {
    settings.report(`Protobuf needs a registry's URL in ${settings.keyOf('schema.registry.url')}.`);
  }
  return () =>
    new ProtobufConverter(new ConfluentRegistry(confluent, settings.part, 'PROTOBUF'), options);
};

class ProtobufConverter implements Converter {
  readonly format: Format = { content: 'binary', mediaType: 'application/protobuf' };
  private readonly writer = new ProtobufWriter();

  constructor(
    private readonly registry: ConfluentRegistry,
    private readonly options: ProtobufOptions,
  ) {}

  async encoderFor(topic: string, schema: Schema, first: ChangeRecord): Promise<Encoder> {
    const { registry, writer } = this;
    // Protobuf has only messages, so any other value becomes the one field of one.
    const message = schema.type === 'struct' ? schema : structSchema({ value: schema });
    const fullName = plainFullName(message.name ?? UNNAMED);
    const [, packageName = '', name = ''] = /^(?:(.*)\.)?(.*)$/.exec(fullName)!;
    const subject = registry.subjectOf(topic, fullName);

    let laidOut!: LaidOut;
    const id = await requireId(registry, subject, first, async () => {
      const versions = await this.versionsOf(subject);
      laidOut = layOut(name, message, versions, this.options);
      const { proto } = laidOut;
      const { mode } = registry;
      const candidates = mode === 'latest' ? versions.slice(0, 1) : versions;
      const equal = candidates.find((version) => describes(version, proto, mode !== 'latest'));
      if (equal || mode !== 'register') return equal?.id;
      return registry.register(subject, printProto(packageName, proto));
    });

    const { layout } = laidOut;
    const start = new Fragment(Buffer.concat([framing(registry, id), FIRST_MESSAGE]));
    return (value, out) => {
      if (value === null) return false;
      out.fragment(start);
      writer.out = out;
      writer.fields(
        layout,
        message === schema ? (value as Struct) : new PlainStruct(message, [value]),
      );
      return true;
    };
  }

  private async versionsOf(subject: Subject): Promise<(ProtoMessage & { id: number })[]> {
    return (await this.registry.versions(subject)).flatMap(({ id, schema }) => {
      try {
        const message = parseProto(schema);
        return message ? [{ ...message, id }] : [];
      } catch (error) {
        throw new FatalError(
          `Cannot read the field numbers of schema ${id} in the subject ${subject.name}: ${messageOf(error)}.`,
          'Delete that version, or use another subject.',
        );
      }
    });
  }
}
