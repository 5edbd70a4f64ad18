import { createHash, createHmac } from 'node:crypto';
import type { Format, Message } from '../../src/index.js';
import type { HttpOptions } from './options.js';

const COUNT_HEADER = 'X-Tailrace-Count';
/** Marks a record that has no value, and holds its key as base64. */
const TOMBSTONE_HEADER = 'X-Tailrace-Tombstone';
const JSON_NULL = Buffer.from('null');
const [OPEN, COMMA, CLOSE] = [Buffer.from('['), Buffer.from(','), Buffer.from(']')];
const NOT_IN_A_NAME = /[^\w!#$&'*+.^`|~-]/gu;
const VALID_VALUE = /^[\t -~\x80-\xff]*$/;

export interface Request {
  readonly headers: Record<string, string | number>;
  readonly body: Buffer;
}

/** Runs of messages that can share a request, since a request has only one set of headers. */
export function groupByHeaders(messages: readonly Message[]): Message[][] {
  const groups: Message[][] = [];
  for (const message of messages) {
    const group = groups.at(-1);
    if (group && canShare(group[0]!, message)) group.push(message);
    else groups.push([message]);
  }
  return groups;
}

function canShare(a: Message, b: Message): boolean {
  return a.valueSize >= 0 && b.valueSize >= 0 && haveSameHeaders(a, b);
}

function haveSameHeaders({ headers: a }: Message, { headers: b }: Message): boolean {
  return (
    a.length === b.length &&
    a.every(({ name, value }, at) => {
      const other = b[at]!;
      if (name !== other.name) return false;
      return value && other.value ? value.equals(other.value) : value === other.value;
    })
  );
}

/** Returns the reason if HTTP cannot carry these messages. */
export function buildRequest(
  messages: readonly Message[],
  options: HttpOptions,
  { content, mediaType }: Format,
): Request | string {
  const headers: Request['headers'] = {};
  const first = messages[0]!;
  if (first.valueSize < 0) headers[TOMBSTONE_HEADER] = first.key?.toString('base64') ?? '';
  for (const { name, value } of first.headers) {
    if (value === null) continue;
    const text = value.toString(options.base64Headers ? 'base64' : 'latin1');
    if (!VALID_VALUE.test(text)) {
      return `its header ${name} holds a control character; set headers.encode.base64=true`;
    }
    headers[options.headerPrefix + name.toUpperCase().replace(NOT_IN_A_NAME, percentEncoded)] =
      text;
  }
  const body = options.batches
    ? jsonArray(messages)
    : (first.value ?? (content === 'json' ? JSON_NULL : Buffer.alloc(0)));
  headers['Content-Type'] = options.batches
    ? mediaType.replace('cloudevents+json', 'cloudevents-batch+json')
    : mediaType;
  headers['Content-Length'] = body.length;
  if (options.batches) headers[COUNT_HEADER] = messages.length;
  if (options.authentication === 'bearer') headers.Authorization = `Bearer ${options.bearerToken}`;
  if (options.authentication === 'standard-webhooks') {
    Object.assign(headers, signature(messages, body, options.webhookSecret!));
  }
  return { headers, body };
}

function percentEncoded(character: string): string {
  return Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}

function jsonArray(messages: readonly Message[]): Buffer {
  const pieces: Buffer[] = [];
  for (const { value } of messages)
    pieces.push(pieces.length === 0 ? OPEN : COMMA, value ?? JSON_NULL);
  pieces.push(CLOSE);
  return Buffer.concat(pieces);
}

/** The id derives from the changes, so that a receiver can drop a replay as well as a retry. */
function signature(messages: readonly Message[], body: Buffer, secret: string): object {
  const digest = createHash('sha256');
  for (const { topic, id } of messages) digest.update(`${topic}\n${id}\n`);
  const uuid = digest.digest('hex').replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
  const id = `msg_${uuid}`;
  const timestamp = Math.floor(Date.now() / 1000);
  const mac = createHmac('sha256', Buffer.from(secret, 'base64'));
  mac.update(`${id}.${timestamp}.`).update(body);
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${mac.digest('base64')}`,
  };
}
