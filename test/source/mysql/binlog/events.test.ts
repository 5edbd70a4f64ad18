// What a real server takes too long to write, or writes only when it crashes.
import { describe, expect, test } from 'vitest';
import { EventParser } from '../../../../src/source/mysql/binlog/event-parser.js';
import { EventType, HEADER_SIZE } from '../../../../src/source/mysql/binlog/event.js';
import { TransactionGrouper } from '../../../../src/source/mysql/binlog/transactions.js';

const GIB = 2 ** 30;

function packet(type, statedEnd, body = Buffer.alloc(81)) {
  const buffer = Buffer.concat([Buffer.alloc(HEADER_SIZE), body]);
  buffer[4] = type;
  buffer.writeUInt32LE(buffer.length, 9);
  buffer.writeUInt32LE(statedEnd % 2 ** 32, 13);
  return { buffer, start: 0, end: buffer.length };
}

function rotation(file, offset) {
  const body = Buffer.concat([Buffer.alloc(8), Buffer.from(file)]);
  body.writeBigUInt64LE(BigInt(offset));
  return packet(EventType.rotate, 0, body);
}

function parserAt(offset) {
  const parser = new EventParser();
  parser.parse(rotation('binlog.000001', offset));
  parser.parse(packet(EventType.formatDescription, 0));
  return parser;
}

describe('offsets', () => {
  const offsetsOf = (parser, ends) =>
    ends.map((end) => parser.parse(packet(EventType.xid, end)).offset);

  test('go on counting past 2, 4 and 8 GiB, and start again in the next file', () => {
    const parser = parserAt(4);
    const ends = [2 * GIB + 50, 4 * GIB - 50, 4 * GIB + 50, 7 * GIB, 8 * GIB + 1];
    expect(offsetsOf(parser, ends)).toEqual(ends.map((end) => end - 100));
    parser.parse(rotation('binlog.000002', 4));
    expect(offsetsOf(parser, [104])).toEqual([4]);
  });

  test('are right for an event that ends at exactly 4 GiB, and for those that state none', () => {
    const parser = parserAt(4 * GIB - 100);
    expect(offsetsOf(parser, [4 * GIB, 0, 4 * GIB + 200])).toEqual([
      4 * GIB - 100,
      4 * GIB,
      4 * GIB + 100,
    ]);
  });

  test('are not moved by the head of an encrypted file, which comes before any offset', () => {
    const parser = parserAt(5000);
    parser.parse(packet(EventType.mariaDbStartEncryption, 296));
    expect(offsetsOf(parser, [0])).toEqual([5000]);
  });
});

describe('transactions', () => {
  function group(...types) {
    const [parser, grouper] = [parserAt(4), new TransactionGrouper({ captures: () => true })];
    const events = types.map((type, index) => parser.parse(packet(type, 104 + index * 100)));
    return events.flatMap((event) => grouper.add(event)?.offset ?? []);
  }
  const { mariaDbGtid, formatDescription, xid, incident } = EventType;

  test('one that a crash cut off is dropped at the next file', () => {
    expect(group(mariaDbGtid, formatDescription, mariaDbGtid, xid)).toEqual([204]);
  });

  test('one that lacks its end within a file is an error', () => {
    expect(() => group(mariaDbGtid, mariaDbGtid)).toThrow('binlog.000001:104 is damaged');
  });

  test('an incident, by which the server admits to lost changes, stops capture', () => {
    expect(() => group(incident)).toThrow('changes that are not in its binlog');
  });
});
