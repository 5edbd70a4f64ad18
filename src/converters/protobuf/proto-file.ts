// The part of the .proto language that Connect's schemas need, to text and back.
import protobuf from 'protobufjs';

export interface ProtoField {
  readonly name: string;
  readonly number: number;
  readonly label: '' | 'optional' | 'repeated';
  readonly type: string;
  /** What Connect needs to restore its own type, such as a decimal's scale. */
  readonly params: Readonly<Record<string, string>>;
}

export interface ProtoMessage {
  readonly name: string;
  readonly fields: readonly ProtoField[];
  readonly reserved: readonly number[];
  readonly nested: readonly ProtoMessage[];
}

const META_OPTION = '(confluent.field_meta)';

/** Confluent's registry and serialisers have these built in. */
const IMPORTS: readonly (readonly [RegExp, string])[] = [
  [/ confluent\.type\.Decimal /, 'confluent/type/decimal.proto'],
  [/\[\(confluent\.field_meta\)/, 'confluent/meta.proto'],
  [/ google\.protobuf\.Timestamp /, 'google/protobuf/timestamp.proto'],
  [/ google\.protobuf\.\w+Value /, 'google/protobuf/wrappers.proto'],
  [/ google\.type\.Date /, 'google/type/date.proto'],
  [/ google\.type\.TimeOfDay /, 'google/type/timeofday.proto'],
];

export function printProto(packageName: string, message: ProtoMessage): string {
  const body = messageLines(message).join('\n');
  return [
    'syntax = "proto3";',
    ...(packageName === '' ? [] : [`package ${packageName};`]),
    ...IMPORTS.filter(([use]) => use.test(body)).map(([, file]) => `import "${file}";`),
    `\n${body}\n`,
  ].join('\n');
}

function messageLines({ name, fields, reserved, nested }: ProtoMessage): string[] {
  const lines = [
    ...(reserved.length > 0 ? [`reserved ${reserved.join(', ')};`] : []),
    ...fields.map(fieldLine),
    ...nested.flatMap(messageLines),
  ];
  return [`message ${name} {`, ...lines.map((line) => `  ${line}`), '}'];
}

function fieldLine({ label, type, name, number, params }: ProtoField): string {
  const entries = Object.entries(params).map(
    ([key, value]) => `{ key: "${key}", value: "${value}" }`,
  );
  const meta = entries.length > 0 ? ` [${META_OPTION} = { params: [${entries.join(', ')}] }]` : '';
  return `${label} ${type} ${name} = ${number}${meta};`.trimStart();
}

/** The file's first message, which is the one that our framing names. */
export function parseProto(text: string): ProtoMessage | undefined {
  const { root, package: packageName } = protobuf.parse(text, { keepCase: true });
  const scope = packageName ? (root.lookup(packageName) as protobuf.Namespace) : root;
  return messagesIn(scope)[0];
}

function messagesIn(scope: protobuf.NamespaceBase): ProtoMessage[] {
  return scope.nestedArray
    .filter((nested) => nested instanceof protobuf.Type)
    .map((type) => ({
      name: type.name,
      fields: type.fieldsArray.map(fieldOf),
      reserved: (type.reserved ?? []).flatMap((range) =>
        Array.isArray(range) ? numbersIn(range) : [],
      ),
      nested: messagesIn(type),
    }));
}

/** A range that runs to `max` is cut short: it is far past any number that a table reaches. */
function numbersIn([from = 0, to = from]: readonly number[]): number[] {
  return Array.from({ length: Math.min(to - from + 1, 10_000) }, (_, index) => from + index);
}

function fieldOf(field: protobuf.Field): ProtoField {
  type Param = { key: string; value: string };
  const options = (field.parsedOptions ?? []) as Record<string, { params?: Param | Param[] }>[];
  const params = options.flatMap((option) => option[META_OPTION]?.params ?? []);
  const label = field.options?.proto3_optional ? 'optional' : '';
  return {
    name: field.name,
    number: field.id,
    label: field.repeated ? 'repeated' : label,
    type: field.type.replace(/^\./, ''),
    params: Object.fromEntries(params.map(({ key, value }) => [key, value])),
  };
}
