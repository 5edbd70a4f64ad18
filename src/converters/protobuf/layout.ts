// Connect schemas as Protobuf messages, with the types that Confluent's converter gives them.
import { ByteWriter, Fragment } from '../../bytes/byte-writer.js';
import { FatalError } from '../../errors.js';
import { DECIMAL_NAME } from '../../record/decimal.js';
import { structSchema, type Field, type Schema, type StructSchema } from '../../record/schema.js';
import { writeVarint } from '../binary-scalars.js';
import { NameScope, plainName } from '../names.js';
import { logicalTypeOf, SCALARS, wrapperOf, type KnownType } from './known-types.js';
import { nestedHistory, Numbering } from './numbering.js';
import type { ProtobufOptions } from './options.js';
import type { ProtoField, ProtoMessage } from './proto-file.js';
import { FieldLayout, MessageLayout } from './writer.js';

export const UNNAMED = 'ConnectDefault';
/** protobufjs parses no deeper, so a registered schema could not be read at the next start. */
const DEEPEST = 32;

/** What the registry is told, and what the writer needs to keep to that. */
export interface LaidOut {
  readonly proto: ProtoMessage;
  readonly layout: MessageLayout;
}

/** The type of a field, or of each of its items. */
interface Element {
  readonly type: string;
  readonly params?: Record<string, string>;
  readonly message?: MessageLayout;
  readonly known?: KnownType;
  readonly decimalEnd?: Fragment;
}

/** `history` has the message's registered versions, newest first. */
export function layOut(
  name: string,
  schema: StructSchema,
  history: readonly ProtoMessage[],
  options: ProtobufOptions,
  depth = 1,
): LaidOut {
  if (depth > DEEPEST) {
    throw new FatalError(
      `The record's structs are nested more than ${DEEPEST} deep, which is too deep for Protobuf.`,
      "Use another format, or do not expand the outbox's payload.",
    );
  }
  return new MessageBuilder(schema, history, options, depth).build(name);
}

class MessageBuilder {
  private readonly numbering: Numbering;
  private readonly names = new NameScope('field');
  private readonly nested = new Map<string, LaidOut & { readonly plain: string }>();

  constructor(
    private readonly schema: StructSchema,
    private readonly history: readonly ProtoMessage[],
    private readonly options: ProtobufOptions,
    private readonly depth: number,
  ) {
    this.numbering = new Numbering(history);
  }

  build(name: string): LaidOut {
    const fields = this.schema.fields.map((field) => this.field(field));
    const own = [...this.nested.values()].map(({ proto }) => proto);
    // A registry takes the removal of a message type for an incompatible change.
    const retired = this.history[0]?.nested.filter((old) => !this.nested.has(old.name)) ?? [];
    const proto = {
      name,
      fields: fields.map(([declared]) => declared),
      reserved: this.numbering.reserved(),
      nested: [...own, ...retired],
    };
    return { proto, layout: new MessageLayout(fields.map(([, layout]) => layout)) };
  }

  private field({ name: original, schema }: Field): [ProtoField, FieldLayout] {
    const name = plainName(original);
    // protoc also wants the names that the fields have in JSON to differ.
    this.names.claim(
      original,
      name.replace(/_+(.?)/g, (_, next: string) => next.toUpperCase()),
    );
    const isRepeated = schema.type === 'array' || schema.type === 'map';
    const element = this.element(schema.type === 'array' ? schema.items : schema, name, isRepeated);
    const { type, params = {}, message, known, decimalEnd } = element;
    const isScalar = !message && !decimalEnd;
    const isOptional = isScalar && schema.optional && this.options.optionalForNullables;
    const label = isRepeated ? 'repeated' : isOptional ? 'optional' : '';
    const number = this.numbering.numberOf({ name, label, type, params });
    const omitsZero = isScalar && label === '';
    return [
      { name, number, label, type, params },
      new FieldLayout(number, omitsZero, message, known, decimalEnd),
    ];
  }

  private element(schema: Schema, field: string, isItem: boolean): Element {
    if (schema.type === 'array') {
      throw new FatalError(
        `The field ${field} is an array of arrays, which Protobuf does not have.`,
      );
    }
    if (schema.type === 'map') {
      return this.message(
        `${UNNAMED}Entry`,
        structSchema({ key: schema.keys, value: schema.values }),
      );
    }
    if (schema.type === 'struct') {
      return this.message(plainName(schema.name?.replace(/.*\./, '') ?? UNNAMED), schema);
    }
    if (schema.name === DECIMAL_NAME) return decimalOf(schema);
    const isWrapped = schema.optional && !isItem && this.options.wrapperForNullables;
    const known = logicalTypeOf(schema) ?? (isWrapped ? wrapperOf(schema.type) : undefined);
    const isNarrow = schema.type === 'int8' || schema.type === 'int16';
    const params = isNarrow ? { 'connect.type': schema.type } : undefined;
    if (!known) return { type: SCALARS[schema.type], params };
    const { layout } = layOut('', known.schema, [], this.options);
    return { type: known.name, params, known, message: layout };
  }

  /** Declares a nested message, unless an equal one of that name has been. */
  private message(wanted: string, schema: StructSchema): Element {
    // Messages and fields share a scope.
    const isTaken = this.schema.fields.some(({ name }) => plainName(name) === wanted);
    const base = isTaken ? `${wanted}Message` : wanted;
    const fresh = layOut(base, schema, [], this.options, this.depth + 1);
    const plain = JSON.stringify(fresh.proto);
    let name = base;
    for (let count = 2; (this.nested.get(name)?.plain ?? plain) !== plain; count++) {
      name = `${base}${count}`;
    }
    const history = nestedHistory(this.history, name);
    // Laying out twice at every level would double the time with each.
    const laidOut =
      history.length === 0
        ? { ...fresh, proto: { ...fresh.proto, name } }
        : layOut(name, schema, history, this.options, this.depth + 1);
    this.nested.set(name, { ...laidOut, plain });
    return { type: name, message: laidOut.layout };
  }
}

/** The message's fields are `value`, then `precision` and `scale`, which never change. */
function decimalOf({ parameters = {} }: Schema): Element {
  const { scale = '0', 'connect.decimal.precision': precision } = parameters;
  const end = new ByteWriter(32);
  [Number(precision ?? 0), Number(scale)].forEach((value, index) => {
    if (value === 0) return;
    end.byte((index + 2) << 3);
    writeVarint(end, value);
  });
  const params = { ...(precision && { precision }), scale };
  return { type: 'confluent.type.Decimal', params, decimalEnd: new Fragment(end.copy()) };
}
