// The event that opens a transaction, in its three forms.
import { ByteWriter, Fragment } from '../../../bytes/byte-writer.js';
import { writeBigint } from '../../../bytes/numbers.js';
import type { ValueWriter } from '../../../record/schema.js';
import { uuidText } from '../columns/addresses.js';
import { ByteReader, sameBytes } from './byte-reader.js';
import { EventType, serverIdOf, type BinlogEvent } from './event.js';
import type { Gtid } from './gtid-set.js';

export interface Opening {
  /** Undefined with GTIDs off. */
  readonly gtid: LoggedGtid | undefined;
  /** When the first server committed it, if the event says. */
  readonly commitMicros: number | undefined;
  /** No BEGIN follows, yet it lasts until a commit. */
  readonly impliesBegin: boolean;
}

const UUID_SIZE = 16;
const STANDALONE_FLAG = 1;
const ANONYMOUS: Opening = { gtid: undefined, commitMicros: undefined, impliesBegin: false };

const scratch = new ByteWriter();

/** A GTID that can be written out without ever being a string. */
export class LoggedGtid implements Gtid {
  readonly origin: string;
  private readonly prefix: Fragment;

  constructor(
    { origin, prefix }: Origin,
    readonly sequence: bigint,
  ) {
    this.origin = origin;
    this.prefix = prefix;
  }

  get text(): string {
    this.print();
    return scratch.buffer.toString('utf8', 0, scratch.length);
  }

  writeTo(writer: ValueWriter): void {
    this.print();
    writer.utf8(scratch.buffer, 0, scratch.length);
  }

  private print(): void {
    scratch.clear();
    scratch.fragment(this.prefix);
    writeBigint(scratch, this.sequence);
  }
}

interface Origin {
  readonly origin: string;
  /** A GTID's text, up to its sequence number. */
  readonly prefix: Fragment;
}

function originOf(origin: string, separator: ':' | '-'): Origin {
  return { origin, prefix: Fragment.of(origin + separator) };
}

// Nearly every transaction has the origin of the one before, and printing one is slow.
let lastUuid: (Origin & { readonly bytes: Buffer }) | undefined;
let lastDomain: (Origin & { readonly domain: number; readonly serverId: number }) | undefined;

export function parseOpening(event: BinlogEvent): Opening {
  const reader = new ByteReader(event.buffer, event.start, event.end);
  if (event.type === EventType.gtid) return parseMysql(reader);
  if (event.type === EventType.taggedGtid) return parseTagged(reader);
  return event.type === EventType.mariaDbGtid ? parseMariaDb(reader, serverIdOf(event)) : ANONYMOUS;
}

function parseMysql(reader: ByteReader): Opening {
  reader.skip(1);
  const uuidStart = reader.skip(UUID_SIZE);
  if (!lastUuid || !sameBytes(reader.buffer, uuidStart, lastUuid.bytes, 0, UUID_SIZE)) {
    const bytes = Buffer.from(reader.buffer.subarray(uuidStart, reader.at));
    lastUuid = { ...originOf(uuidText(bytes), ':'), bytes };
  }
  const gtid = new LoggedGtid(lastUuid, reader.uint64());
  let commitMicros: number | undefined;
  // After the logical clock, MySQL 8 has this server's commit time, then the first's if it differs.
  if (reader.remaining >= 17 + 7) {
    reader.skip(17);
    if (reader.buffer[reader.at + 6]! & 0x80) reader.skip(7);
    commitMicros = reader.uint(4) + reader.uint(3) * 2 ** 32 || undefined;
  }
  return { gtid, commitMicros, impliesBegin: false };
}

function parseMariaDb(reader: ByteReader, serverId: number): Opening {
  const sequence = reader.uint64();
  const domain = reader.uint(4);
  if (lastDomain?.domain !== domain || lastDomain.serverId !== serverId) {
    lastDomain = { ...originOf(`${domain}-${serverId}`, '-'), domain, serverId };
  }
  const impliesBegin = (reader.byte() & STANDALONE_FLAG) === 0;
  return { gtid: new LoggedGtid(lastDomain, sequence), commitMicros: undefined, impliesBegin };
}

const TaggedField = { uuid: 1, sequence: 2, tag: 3, committedHere: 6, committedFirst: 7 } as const;

/** Numbered fields, after the format's version, the size and the last field that must be known. */
function parseTagged(reader: ByteReader): Opening {
  for (let header = 0; header < 3; header++) varint(reader);
  let [origin, sequence, commitMicros] = ['', 0n, 0];
  while (reader.remaining > 0) {
    const field = Number(varint(reader));
    if (field > TaggedField.committedFirst) break;
    if (field === TaggedField.uuid) {
      origin = uuidText(
        Buffer.from(Array.from({ length: UUID_SIZE }, () => Number(varint(reader)))),
      );
      continue;
    }
    const value = varint(reader);
    if (field === TaggedField.sequence) sequence = value >> 1n;
    else if (field === TaggedField.tag && value > 0n) origin += `:${reader.text(Number(value))}`;
    else if (field >= TaggedField.committedHere) commitMicros = Number(value);
  }
  const gtid = new LoggedGtid(originOf(origin, ':'), sequence);
  return { gtid, commitMicros: commitMicros || undefined, impliesBegin: false };
}

/** The low one bits of the first byte count the bytes that follow. */
function varint(reader: ByteReader): bigint {
  const first = reader.byte();
  if (first === 0xff) return reader.uint64();
  let value = BigInt(first);
  let size = 1n;
  for (let marks = first; marks & 1; marks >>= 1) value |= BigInt(reader.byte()) << (8n * size++);
  return value >> size;
}
