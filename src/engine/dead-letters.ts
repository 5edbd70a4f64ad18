import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { ByteWriter } from '../bytes/byte-writer.js';
import type { Converter, Format } from '../converters/converter.js';
import type { Logger } from '../monitor/logger.js';
import type { ChangeRecord } from '../record/change-record.js';
import { optional, required, structSchema } from '../record/schema.js';
import { PlainStruct } from '../record/values.js';
import type { Lease } from '../state/store.js';
import { Delivery, messagesOf } from './delivery.js';
import { describe, type Identity, readableJson, readableJsonWriter } from './describe.js';
import { type Message, UnconvertedMessage } from './message.js';
import type { EngineObserver } from './observer.js';
import { RecordEncoder } from './record-encoder.js';
import type { NamedSink } from './sink.js';

const LONGEST_REASON = 1000;
const [TEXT, OPTIONAL_TEXT] = [required('string'), optional('string')];
const KEY_SCHEMA = structSchema({ id: TEXT }, { name: 'tailrace.DeadLetterKey' });
// Flat text, so that a table can hold it as well as a topic.
const VALUE_SCHEMA = structSchema(
  {
    id: TEXT,
    reason: TEXT,
    sink: OPTIONAL_TEXT,
    table: OPTIONAL_TEXT,
    topic: TEXT,
    key: TEXT,
    position: TEXT,
    record: OPTIONAL_TEXT,
  },
  { name: 'tailrace.DeadLetter' },
);

/** Letters are JSON whatever the records' formats, since those may be what failed. */
export const LETTER_FORMAT: Format = { content: 'json', mediaType: 'application/json' };

export interface DeadLetterDestination extends NamedSink {
  readonly topic: string;
  /** How many of a table's records in a row may fail. */
  readonly longestRun: number;
  /** Masks secrets, which a service's or a library's error may quote. */
  readonly redact: (text: string) => string;
}

/** A record that is set aside. */
export interface Casualty extends Identity {
  readonly reason: string;
  /** Who refused what. Absent if the record never became a message: a mask may not have run. */
  readonly refusal?: { readonly sink: string; readonly message: Message };
}

/** Writes what is set aside to the dead-letter destination. */
export class DeadLetters {
  private readonly full: Delivery;
  private readonly brief: Delivery;
  private readonly encoder: RecordEncoder;
  private total = 0;

  constructor(
    private readonly destination: DeadLetterDestination,
    private readonly log: Logger,
    engine?: EngineObserver,
    lease?: Lease,
  ) {
    const { name, sink } = destination;
    const title = `${name} dead-letter destination`;
    const observer = engine?.sink(`${name} dead-letter`);
    this.full = new Delivery(sink, log, { title, observer, lease, tolerates: ['rejected'] });
    this.brief = new Delivery(sink, log, { title, observer, lease });
    const json = letterConverter();
    this.encoder = new RecordEncoder({ key: json, value: json, header: json }, [sink]);
  }

  /** Resolves once every letter is confirmed. Calls must not overlap. */
  async post(casualties: readonly Casualty[]): Promise<void> {
    const letters = await this.write(casualties, true);
    const tooLarge = messagesOf(await this.full.deliver(letters));
    const again = casualties.filter((_, index) => tooLarge.has(letters[index]!));
    await this.brief.deliver(await this.write(again, false));
    for (const casualty of casualties) {
      const text = `Set aside ${describe(casualty)}: ${casualty.reason}`;
      this.log.warn(text, { deadLetters: ++this.total });
    }
  }

  giveUp(error: unknown): void {
    this.full.giveUp(error);
    this.brief.giveUp(error);
  }

  private async write(casualties: readonly Casualty[], withRecord: boolean): Promise<Message[]> {
    const memory = { arena: new ByteWriter(), otherBytes: 0 };
    const letters: Message[] = [];
    for (const casualty of casualties) {
      const letter = this.letterFor(casualty, withRecord);
      await this.encoder.prepare(letter);
      letters.push(this.encoder.encode(letter, memory)!);
    }
    return letters;
  }

  private letterFor(casualty: Casualty, withRecord: boolean): ChangeRecord {
    const { table, topic, key, position, refusal } = casualty;
    const id = randomUUID();
    const reason = this.destination.redact(casualty.reason).slice(0, LONGEST_REASON);
    const record = withRecord && refusal ? JSON.stringify(contentOf(refusal.message)) : null;
    const values = [id, reason, refusal?.sink ?? null, table, topic, key, position, record];
    return {
      kind: 'create',
      origin: { table, hasSecretKey: false, describePosition: () => position },
      id,
      topic: this.destination.topic,
      partition: null,
      keySchema: KEY_SCHEMA,
      key: new PlainStruct(KEY_SCHEMA, [id]),
      valueSchema: VALUE_SCHEMA,
      value: new PlainStruct(VALUE_SCHEMA, values),
      headers: [],
    };
  }
}

function letterConverter(): Converter {
  const writer = readableJsonWriter();
  return {
    format: LETTER_FORMAT,
    encoderFor: (_topic, schema) => (value, out) => {
      writer.out = out;
      writer.value(schema, value);
      return true;
    },
  };
}

function contentOf(message: Message): object {
  if (message instanceof UnconvertedMessage) {
    const { keySchema, key, valueSchema, value, headers } = message.record!;
    return {
      key: keySchema && readableJson(keySchema, key),
      value: valueSchema && readableJson(valueSchema, value),
      headers: headers.map((h) => ({ name: h.name, value: readableJson(h.schema, h.value) })),
    };
  }
  return {
    ...member('key', message.key),
    ...member('value', message.value),
    headers: message.headers.map(({ name, value }) => ({ name, ...member('value', value) })),
  };
}

function member(name: string, bytes: Buffer | null): object {
  if (bytes === null || isUtf8(bytes)) return { [name]: bytes?.toString() ?? null };
  return { [`${name}Base64`]: bytes.toString('base64') };
}
