import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Deframer } from '../../../../src/source/mysql/server/frames.js';

function frameOf(payload) {
  const frame = Buffer.concat([Buffer.alloc(4, 0xff), payload]);
  frame.writeUIntLE(payload.length, 0, 3);
  return frame;
}

test('payloads come whole and in order, wherever the reads end', () => {
  const payloadLists = fc.array(fc.uint8Array({ maxLength: 300, size: 'medium' }));
  const readSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 6 }), fc.nat(700)), {
    size: 'medium',
  });
  const property = fc.property(payloadLists, readSizes, (payloads, sizes) => {
    const seen = [];
    const deframer = new Deframer({
      onPayload: (buffer, start, end) => seen.push(new Uint8Array(buffer.subarray(start, end))),
    });
    const bytes = Buffer.concat(payloads.map(frameOf));
    let at = 0;
    for (const size of [...sizes, bytes.length]) deframer.add(bytes.subarray(at, (at += size)));
    expect(seen).toEqual(payloads);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
