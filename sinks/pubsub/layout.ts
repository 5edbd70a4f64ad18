import { hash } from 'node:crypto';
import type { Message, SinkContext } from '../../src/index.js';
import { keyText, textHeaders } from '../common/message-text.js';
import { InvalidRequest } from '../common/parts.js';
import { TOMBSTONE_ATTRIBUTE } from '../common/tombstones.js';
import { ORDERING_KEY_BYTES, type PubsubOptions } from './options.js';
import type { PubsubMessage } from './publisher.js';

const MOST_ATTRIBUTES = 100;
const ATTRIBUTE_NAME_BYTES = 256;
const ATTRIBUTE_VALUE_BYTES = 1024;
/** Protobuf's tags and lengths, a hashed key, and the name of a marker. */
const FRAMING_BYTES = 128;
const HEADER_FRAMING_BYTES = 20;

/** How a record becomes a Pub/Sub message. */
export class Layout {
  private readonly fixedBytes: number;

  constructor(
    private readonly options: PubsubOptions,
    private readonly formats: SinkContext['formats'],
  ) {
    const { orderingKey = '', nullKey } = options;
    this.fixedBytes = FRAMING_BYTES + Buffer.byteLength(orderingKey + nullKey + nullKey);
  }

  /** Never too low: it allows for keys and headers in base64. */
  sizeOf(message: Message): number {
    const { size, valueSize, headers } = message;
    const besideValue = size - Math.max(valueSize, 0);
    return size + 2 * besideValue + headers.length * HEADER_FRAMING_BYTES + this.fixedBytes;
  }

  /** Empty if ordering is off. */
  orderingKeyOf(message: Message): string {
    const { isOrdered, orderingKey } = this.options;
    return isOrdered ? (orderingKey ?? this.keyOf(message)) : '';
  }

  encode(message: Message, orderingKey: string): PubsubMessage {
    const data = message.value;
    if (message.valueSize > 0 && message.headers.length === 0) return { data, orderingKey };
    const attributes = textHeaders(message.headers, this.formats.header);
    if (data === null) attributes.push([TOMBSTONE_ATTRIBUTE, this.keyOf(message)]);
    else if (data.length === 0) attributes.push(['__tailrace.empty', 'true']);
    assertAllowed(attributes);
    return { data, orderingKey, attributes: Object.fromEntries(attributes) };
  }

  private keyOf(message: Message): string {
    const key = keyText(message, this.formats.key);
    if (!key) return this.options.nullKey;
    return Buffer.byteLength(key) <= ORDERING_KEY_BYTES ? key : hash('sha256', key);
  }
}

function assertAllowed(attributes: readonly [string, string][]): void {
  if (attributes.length > MOST_ATTRIBUTES) {
    throw new InvalidRequest(
      `it has ${attributes.length} headers; the limit is ${MOST_ATTRIBUTES}`,
    );
  }
  for (const [name, value] of attributes) {
    if (!name || Buffer.byteLength(name) > ATTRIBUTE_NAME_BYTES || /^goog/i.test(name)) {
      throw new InvalidRequest(
        `the name of its header ${name} must have 1 to ${ATTRIBUTE_NAME_BYTES} bytes, and not start with goog`,
      );
    }
    const bytes = Buffer.byteLength(value);
    if (bytes > ATTRIBUTE_VALUE_BYTES) {
      throw new InvalidRequest(
        `its header ${name} has ${bytes} bytes; the limit is ${ATTRIBUTE_VALUE_BYTES}`,
      );
    }
  }
}
