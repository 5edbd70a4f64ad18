// Where the pieces of a large event begin and end, which a real server leaves to chance.
import { crc32 } from '@node-rs/crc32';
import { expect, test } from 'vitest';
import { LargeEvent } from '../../../../src/source/mysql/binlog/large-event.js';
import { HEAD_BYTES } from '../../../../src/source/mysql/binlog/oversize.js';
import { Deframer } from '../../../../src/source/mysql/server/frames.js';

const FULL_FRAME = 0xff_ff_ff;

function eventOf(size, statedSize = size) {
  const event = Buffer.alloc(size, 'seven b');
  event.writeUInt32LE(statedSize, 9);
  event.writeUInt32LE(crc32(event.subarray(0, -4)), size - 4);
  return event;
}

/** Each header, and the bytes on either side of it, come one at a time. */
function* piecesOf(event) {
  const payload = Buffer.concat([Buffer.of(0), event]);
  for (let at = 0; at <= payload.length; at += FULL_FRAME) {
    const body = payload.subarray(at, at + FULL_FRAME);
    const frame = Buffer.concat([Buffer.alloc(4), body]);
    frame.writeUIntLE(body.length, 0, 3);
    for (let from = 0; from < frame.length;) {
      const to =
        from < 80 ? from + 1 : Math.max(Math.min(from + 65_536, frame.length - 8), from + 1);
      yield frame.subarray(from, (from = to));
    }
  }
}

function receive(events, limit) {
  const packets = [];
  const deframer = new Deframer({
    onPayload: (buffer, start, end) => packets.push({ buffer: buffer.subarray(start + 1, end) }),
    onLargePayload: () => new LargeEvent(limit, (one) => packets.push(one)),
  });
  for (const event of events) for (const piece of piecesOf(event)) deframer.add(piece);
  return packets;
}

test.each([1 << 20, FULL_FRAME - 2, FULL_FRAME - 1, FULL_FRAME + 1])(
  'an event of %i bytes is whole at the limit, and only a head past it',
  (size) => {
    const events = [eventOf(size), eventOf(30)];
    expect(receive(events, size).map(({ buffer }, at) => buffer.equals(events[at]))).toEqual([
      true,
      true,
    ]);
    expect(receive(events, size - 1)).toMatchObject([
      { buffer: events[0].subarray(0, HEAD_BYTES), cut: { size, hasValidChecksum: true } },
      { buffer: events[1] },
    ]);
  },
);

test('damage is noticed in an event that is not kept', () => {
  const event = eventOf(2 << 20);
  event[20]++;
  expect(receive([event], 1 << 20)[0].cut.hasValidChecksum).toBe(false);
});

test.each([0, 100, 3 << 20, 2 ** 32 - 1])(
  'an event that misstates its size as %i is emptied',
  (stated) => {
    expect(receive([eventOf(2 << 20, stated)], 4 << 20).map(({ end, cut }) => [end, cut])).toEqual([
      [0, undefined],
    ]);
  },
);
