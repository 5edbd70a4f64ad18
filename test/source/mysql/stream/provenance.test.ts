import { expect, test } from 'vitest';
import { HEADER_SIZE } from '../../../../src/source/mysql/binlog/event.js';
import { Provenances } from '../../../../src/source/mysql/stream/provenance.js';

const transaction = { offset: 4, thread: 9, opening: undefined };

function eventAt(seconds) {
  const buffer = Buffer.alloc(HEADER_SIZE);
  buffer.writeUInt32LE(seconds);
  return { file: 'binlog.000001', offset: 100, buffer, start: HEADER_SIZE };
}

test("each table's rows are counted through a transaction, and anew in the next", () => {
  const provenances = new Provenances();
  const counts = (...events) => {
    provenances.begin();
    return events.map(([table, rows]) => {
      const { changesBefore } = provenances.ofRows(transaction, eventAt(1), table, null);
      provenances.count(rows);
      return changesBefore;
    });
  };
  expect(counts(['a', 2], ['a', 3], ['b', 7], ['a', 1], ['b', 1], ['a', 1])).toEqual([
    0, 2, 0, 5, 7, 6,
  ]);
  expect(counts(['a', 1], ['b', 1])).toEqual([0, 0]);
});

test('events share a stamp only while their time and statement are the same', () => {
  const provenances = new Provenances();
  const stamp = (seconds, query) =>
    provenances.ofRows(transaction, eventAt(seconds), 'a', query).stamp;
  const stamps = [stamp(1, null), stamp(1, null), stamp(2, null), stamp(2, 'DELETE FROM a')];
  expect(stamps[1]).toBe(stamps[0]);
  expect(stamps.map(({ micros, query }) => [micros, query])).toEqual([
    [1e6, null],
    [1e6, null],
    [2e6, null],
    [2e6, 'DELETE FROM a'],
  ]);
});
