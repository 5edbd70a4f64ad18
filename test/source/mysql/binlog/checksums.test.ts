import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allHaveValidChecksums } from '../../../../src/source/mysql/binlog/checksums.js';

/** Each inner list shares a buffer, with five bytes of packet header before each event. */
function packetsOf(chunks) {
  return chunks.flatMap((bodies) => {
    const buffer = Buffer.alloc(
      bodies.reduce((size, body) => size + 9 + body.length, 0),
      0xaa,
    );
    let end = 0;
    return bodies.map((body) => {
      const start = end + 5;
      buffer.set(body, start);
      end = buffer.writeUInt32LE(crc32(body), start + body.length);
      return { buffer, start, end };
    });
  });
}

const bodies = fc.array(fc.uint8Array({ minLength: 19, maxLength: 80 }), { minLength: 1 });
const chunks = fc.array(bodies, { minLength: 1 });

test('sound events pass together and keep their bytes', () => {
  const property = fc.property(chunks, (given) => {
    const packets = packetsOf(given);
    expect(allHaveValidChecksums(packets)).toBe(true);
    const kept = packets.map(
      ({ buffer, start, end }) => new Uint8Array(buffer.subarray(start, end - 4)),
    );
    expect(kept).toEqual(given.flat());
  });
  fc.assert(property, { seed: 1 });
});

test('one flipped bit in any event fails the lot', () => {
  const property = fc.property(chunks, fc.nat(), fc.nat(), (given, which, bit) => {
    const packets = packetsOf(given);
    const { buffer, start, end } = packets[which % packets.length];
    buffer[start + ((bit >> 3) % (end - start))] ^= 1 << (bit & 7);
    expect(allHaveValidChecksums(packets)).toBe(false);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
