// An event ends in the CRC-32 of all its other bytes.
import { crc32 } from '@node-rs/crc32';
import type { Packet } from '../server/packet-queue.js';

export const CHECKSUM_SIZE = 4;

/** The CRC-32 of any bytes that end in their own CRC-32. */
const RESIDUE = 0x2144df1c;

/** Read after a sound event, these take the CRC back to its initial state. */
const BRIDGE = [0x00, 0x80, 0xfd, 0xfb, 0xab];

export function hasValidChecksum(buffer: Buffer, start: number, end: number): boolean {
  return crc32(new Uint8Array(buffer.buffer, buffer.byteOffset + start, end - start)) === RESIDUE;
}

/**
 * Whether every event is sound. A call into the library costs more than a small event's bytes do,
 * so neighbours are verified in one pass: the packet headers between them, which have served their
 * purpose, are overwritten with the bridge.
 */
export function allHaveValidChecksums(packets: readonly Packet[]): boolean {
  let runStart = packets[0]?.start ?? 0;
  for (let i = 0; i < packets.length; i++) {
    const { buffer, end } = packets[i]!;
    const next = packets.at(i + 1);
    if (next?.buffer === buffer && next.start === end + BRIDGE.length) {
      for (let at = 0; at < BRIDGE.length; at++) buffer[end + at] = BRIDGE[at]!;
    } else {
      if (!hasValidChecksum(buffer, runStart, end)) return false;
      runStart = next?.start ?? 0;
    }
  }
  return true;
}
