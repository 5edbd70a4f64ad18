// Salted digests of text, equal to Debezium's so that values hashed before and after a move match.
import { createHash } from 'node:crypto';

/** From Java's names, without their punctuation, to OpenSSL's. */
const ALGORITHMS = new Map(
  'md5 sha1 sha224 sha256 sha384 sha512 sha512-224 sha512-256 sha3-224 sha3-256 sha3-384 sha3-512'
    .split(' ')
    .map((name) => [name.replace('-', ''), name]),
).set('sha', 'sha1');

export const ALGORITHM_NAMES = 'MD5, SHA-1, SHA-256, SHA-384, SHA-512 or SHA3-256';

export function digestNamed(javaName: string): string | undefined {
  return ALGORITHMS.get(javaName.toLowerCase().replace(/[-./_]/g, ''));
}

export function hasher(version: 1 | 2, digest: string, salt: string): (text: string) => string {
  return (text) =>
    createHash(digest)
      .update(salt)
      .update(version === 1 ? javaSerialized(text) : text)
      .digest('hex');
}

const STREAM_START = [0xac, 0xed, 0, 5];
const SHORT_STRING = 0x74;
const LONG_STRING = 0x7c;

/** What an ObjectOutputStream writes for a String. */
function javaSerialized(text: string): Buffer {
  const body = modifiedUtf8(text);
  const isLong = body.length > 0xffff;
  const size = Buffer.alloc(isLong ? 8 : 2);
  if (isLong) size.writeUInt32BE(body.length, 4);
  else size.writeUInt16BE(body.length);
  const start = Buffer.from([...STREAM_START, isLong ? LONG_STRING : SHORT_STRING]);
  return Buffer.concat([start, size, body]);
}

/** Each UTF-16 unit is encoded by itself, and NUL takes two bytes. */
function modifiedUtf8(text: string): Buffer {
  const bytes = Buffer.allocUnsafe(text.length * 3);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit > 0 && unit < 0x80) {
      bytes[length++] = unit;
      continue;
    }
    if (unit < 0x800) {
      bytes[length++] = 0xc0 | (unit >> 6);
    } else {
      bytes[length++] = 0xe0 | (unit >> 12);
      bytes[length++] = 0x80 | ((unit >> 6) & 0x3f);
    }
    bytes[length++] = 0x80 | (unit & 0x3f);
  }
  return bytes.subarray(0, length);
}
