import { ByteWriter } from '../../bytes/byte-writer.js';
import type { Encoder } from '../../converters/converter.js';
import type { Converters } from '../../converters/index.js';
import type { StoredMessage, TopicReadBack, TopicView } from '../../engine/read-back.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { Field, Schema, Value } from '../../record/schema.js';
import type { Audit } from '../../source/audit.js';
import { Obstacle, ROUTED_BY_ROW } from './copy.js';
import type { CopiedRow, Copy, Effect, Form, Outline, Target, View } from './copy.js';
import { ABSENT, DigestSum, type Digest } from '../tally/digest.js';
import { JsonForm, leavesOf, pathsOf, quoted } from './json-form.js';
import { isAt, isObject, membersOf, Payload } from './json-scan.js';
import { valuesOf } from '../key-values.js';
import { Truncates } from './truncates.js';

const NEEDS_JSON =
  'Only topics with values in the format json, and keys in JSON or text, can be verified.';
const NO_KEY = Buffer.from('null');
/** The keys of DDL and heartbeats, which may be routed to a table's topic. */
const SIDE_KEYS = ['databaseName', 'serverName'];

/** Topics of JSON messages, in which a key's last message is its row. */
export class TopicCopy implements Copy {
  readonly noun = 'topic';

  constructor(
    readonly topics: TopicReadBack,
    readonly converters: Converters,
    readonly precedes: Audit['precedes'],
  ) {
    const { key, value } = converters;
    const isJson = value.format.mediaType === 'application/json' && !value.arrange;
    if (!isJson || key.format.content === 'binary') throw new Obstacle(NEEDS_JSON);
  }

  outline({ topic, keySchema, key, valueSchema, value }: ChangeRecord): Outline[] {
    const hasKey = keySchema !== null && key !== null;
    return [
      {
        destination: topic,
        key: hasKey ? JSON.stringify([...leavesOf(keySchema, key)]) : null,
        fields: valueSchema && value !== null ? new Map(leavesOf(valueSchema, value)) : null,
      },
    ];
  }

  target(forms: ReadonlyMap<number, Form>, tag: number): Target {
    return new Topic(this, forms, tag);
  }

  async freeze(): Promise<void> {}

  async release(): Promise<void> {}
}

const out = new ByteWriter();
const sum = new DigestSum();

class Topic implements Target {
  readonly name: string;
  readonly keys = new Payload();
  private readonly values = new Payload();
  private readonly forms = new Map<number, JsonForm>();
  private readonly encoders = { key: new WeakMap<Schema, Encoder>(), value: new WeakMap() };
  private readonly paths = new Set<string>();
  private readonly sideKeys: readonly Buffer[];
  private readonly truncates: Truncates;

  constructor(
    private readonly copy: TopicCopy,
    forms: ReadonlyMap<number, Form>,
    private readonly tag: number,
  ) {
    const samples = [...forms.values()].map(({ sample }) => sample);
    this.name = samples[0]!.topic;
    for (const [table, form] of forms) {
      const json = new JsonForm(form);
      this.forms.set(table, json);
      for (const path of pathsOf(form.sample.valueSchema!)) this.paths.add(path);
      this.effectsOf(form.sample, table);
      // The user's own converter may call itself JSON, and lay its messages out in another way.
      if (json.fieldsFound !== form.compared.length) throw new Obstacle(NEEDS_JSON);
    }
    const keyPaths = samples.flatMap(({ keySchema }) => pathsOf(keySchema!));
    this.sideKeys = SIDE_KEYS.filter((name) => !keyPaths.includes(name)).map((name) =>
      Buffer.from(`{"${name}":`),
    );
    this.truncates = new Truncates(
      samples.map(({ origin }) => origin.table!),
      copy.precedes,
    );
  }

  effectsOf(record: ChangeRecord, table: number): Effect[] {
    if (record.topic !== this.name) throw new Obstacle(ROUTED_BY_ROW);
    const key = this.encode('key', record.keySchema, record.key, record)
      ? this.keyDigest(out.buffer, out.length)
      : this.keyDigest(NO_KEY, NO_KEY.length);
    const hasValue = this.encode('value', record.valueSchema, record.value, record);
    return [{ key, row: hasValue ? this.rowDigest(table, out.buffer, out.length) : ABSENT }];
  }

  async view(): Promise<View> {
    return this.viewOf(await this.copy.topics.view(this.name));
  }

  rowDigest(table: number, bytes: Buffer, length: number): number {
    const { start, end } = this.values.find(bytes, 0, length);
    return this.forms.get(table)!.digest(bytes, start, end);
  }

  private keyDigest(bytes: Buffer, length: number): Digest {
    const { start, end } = this.keys.find(bytes, 0, length);
    return sum.addBytes(this.tag, bytes, start, end).takeKey();
  }

  private encode(
    part: 'key' | 'value',
    schema: Schema | null,
    value: Value,
    record: ChangeRecord,
  ): boolean {
    if (schema === null) return false;
    const encoders: WeakMap<Schema, Encoder> = this.encoders[part];
    let encoder = encoders.get(schema);
    if (!encoder) {
      if (part === 'value' && pathsOf(schema).some((path) => !this.paths.has(path))) {
        throw new Obstacle('The transforms give some of its rows other fields than the rest.');
      }
      const made = this.copy.converters[part].encoderFor(this.name, schema, record);
      if (made instanceof Promise) throw new Obstacle(NEEDS_JSON);
      encoders.set(schema, (encoder = made));
    }
    out.clear();
    return encoder(value, out, record);
  }

  private viewOf(messages: TopicView): View {
    return {
      rows: () => this.rows(messages),
      hasLostRows: () => messages.hasLostMessages(),
      extend: async () => {
        const later = await this.copy.topics.view(this.name);
        return { view: this.viewOf(later), added: this.rows(later, messages) };
      },
    };
  }

  private async *rows(view: TopicView, since?: TopicView): AsyncGenerator<CopiedRow[]> {
    const { truncates } = this;
    const { revision } = truncates;
    for await (const messages of view.read(since)) {
      const rows: CopiedRow[] = [];
      for (const message of messages) {
        if (truncates.note(message)) continue;
        const key = message.key ?? NO_KEY;
        const digest = this.keyDigest(key, key.length);
        const { start } = this.keys;
        if (this.sideKeys.some((side) => isAt(key, start, side))) continue;
        rows.push(new MessageRow(this, digest, message, truncates.voids(message)));
      }
      yield rows;
    }
    // What a truncate voids was taken for rows, so all is read once more.
    if (truncates.revision !== revision) yield* this.rows(view);
  }
}

class MessageRow implements CopiedRow {
  constructor(
    private readonly topic: Topic,
    readonly key: Digest,
    private readonly message: StoredMessage,
    private readonly isVoid: boolean,
  ) {}

  digestAs(table: number): number {
    const { value } = this.message;
    return value && !this.isVoid ? this.topic.rowDigest(table, value, value.length) : ABSENT;
  }

  keyText(): string {
    return this.keyBytes().toString();
  }

  keyValues(fields: readonly Field[]): Value[] | undefined {
    const bytes = this.keyBytes();
    if (!isObject(bytes, 0)) return valuesOf(fields, [bytes.toString()]);
    const members = membersOf(bytes, 0, bytes.length);
    const byName = fields.map(({ name }) => members.get(quoted(name)));
    // A transform may have renamed them.
    return valuesOf(fields, byName) ?? valuesOf(fields, [...members.values()]);
  }

  private keyBytes(): Buffer {
    const key = this.message.key ?? NO_KEY;
    const { start, end } = this.topic.keys.find(key, 0, key.length);
    return key.subarray(start, end);
  }
}
