// The native client hashes a key's bytes where Java's hashes its UTF-16 units, so it would move
// keys that are not ASCII to other partitions than Debezium used.
import { murmur3 } from '../common/murmur3.js';

function javaStringHash(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) | 0;
  return hash;
}

function murmur3Hash(key: string): number {
  const bytes = Buffer.from(key);
  return murmur3(bytes, 0, bytes.length, 0);
}

const HASHES = { JavaStringHash: javaStringHash, Murmur3_32Hash: murmur3Hash };

export function partitionOf(key: string, partitions: number, scheme: keyof typeof HASHES): number {
  return partitions === 1 ? 0 : (HASHES[scheme](key) & 0x7fffffff) % partitions;
}
