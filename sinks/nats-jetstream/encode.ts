import { headers as newHeaders } from '@nats-io/transport-node';
import type { Message, SinkContext } from '../../src/index.js';
import { textHeaders } from '../common/message-text.js';
import { TOMBSTONE_ATTRIBUTE } from '../common/tombstones.js';
import type { Publication } from './publisher.js';

const MESSAGE_ID = 'Nats-Msg-Id';
/** Spaces end a subject in the protocol, and those that start with $ command the server. */
const SUBJECT = /^(?!\$)(?:(?![*>](?:\.|$))[^\s.]+(?:\.(?!$)|$))+$/;
/** The server ends a connection whose protocol line exceeds 4 KiB. */
const LONGEST_SUBJECT = 3900;
const HEADER_NAME = /^[!-9;-~]+$/;
const ALTERED_IN_A_HEADER = /[\r\n]|^\s|\s$/;
/** The lines before and after the headers, and each header's separators. */
const [HEADERS_OVERHEAD, HEADER_OVERHEAD] = [12, 4];
/** A stream stores no more. */
const LARGEST_HEADERS = 65_535;

export function isSubject(topic: string): boolean {
  return Buffer.byteLength(topic) <= LONGEST_SUBJECT && SUBJECT.test(topic);
}

/** Returns a string to say why the message can never be sent. */
export function encode(
  message: Message,
  formats: SinkContext['formats'],
  maxPayload: number,
  idSuffix: string,
): Publication | string {
  const entries = textHeaders(message.headers, formats.header, ALTERED_IN_A_HEADER);
  if (message.valueSize < 0) {
    const marker = { name: TOMBSTONE_ATTRIBUTE, value: message.key ?? Buffer.from('null') };
    entries.push(...textHeaders([marker], formats.key, ALTERED_IN_A_HEADER));
  }
  if (entries.some(([name]) => !HEADER_NAME.test(name))) {
    return "a header's name must be printable ASCII, without spaces or colons";
  }
  // Heartbeats at one position share an id, yet each should arrive.
  if (message.kind !== 'heartbeat' && !entries.some(([name]) => name === MESSAGE_ID)) {
    // Ids hold for a whole stream, which may get one change under two subjects.
    const id = `${message.topic}/${message.id}${idSuffix}`.replace(/[\r\n]/g, encodeURIComponent);
    entries.push([MESSAGE_ID, id]);
  }
  const headers = newHeaders();
  let size = HEADERS_OVERHEAD;
  for (const [name, value] of entries) {
    headers.append(name, value);
    size += HEADER_OVERHEAD + name.length + Buffer.byteLength(value);
  }
  if (size > LARGEST_HEADERS) return `headers may have at most ${LARGEST_HEADERS} bytes`;
  const data = message.value ?? Buffer.alloc(0);
  if (size + data.length > maxPayload) {
    return `its limit is ${maxPayload} bytes with headers, the server's max_payload`;
  }
  return { subject: message.topic, data, headers };
}
