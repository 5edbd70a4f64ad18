// MariaDB's UUID, INET4 and INET6: bytes in the binlog, printed here as a query prints them.
import { required } from '../../../record/schema.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import { zeroPadded } from './binary.js';
import { logical, type ColumnCodec } from './codec.js';
import type { Decode } from './decode.js';
import { bytesDefault } from './defaults.js';

const FORMS = {
  uuid: { size: 16, print: uuidText, parse: uuidBytes },
  inet4: { size: 4, print: inet4Text, parse: inet4Bytes },
  inet6: { size: 16, print: inet6Text, parse: inet6Bytes },
};

const decodePrinted: Decode = (buffer, start, end, writer) => writer.utf8(buffer, start, end);

export function addressCodec({ type }: ColumnDefinition): ColumnCodec {
  const { size, print, parse } = FORMS[type as keyof typeof FORMS];
  const decodeBytes = zeroPadded(size, (buffer, start, end, writer) =>
    writer.string(print(buffer.subarray(start, end))),
  );
  return {
    schema: required('string', type === 'uuid' ? logical('data.Uuid') : undefined),
    decoder: (wire) => (wire === 'snapshot' ? decodePrinted : decodeBytes),
    defaultValue: (declared) =>
      print(declared.kind === 'string' ? parse(declared.text) : bytesDefault(declared)!),
  };
}

function uuidBytes(text: string): Buffer {
  return Buffer.from(text.replaceAll('-', ''), 'hex');
}

function inet4Bytes(text: string): Buffer {
  return Buffer.from(text.split('.').map(Number));
}

function inet6Bytes(text: string): Buffer {
  // A URL spells an embedded IPv4 address in hex too.
  const halves = new URL(`http://[${text}]`).hostname.slice(1, -1).split('::');
  const [head = '', tail = ''] = halves.map((half) =>
    half.replace(/([^:]+):?/g, (_, group: string) => group.padStart(4, '0')),
  );
  return Buffer.from(head + tail.padStart(32 - head.length, '0'), 'hex');
}

export function uuidText(bytes: Buffer): string {
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function inet4Text(bytes: Buffer): string {
  return bytes.join('.');
}

function inet6Text(bytes: Buffer): string {
  const groups = Array.from({ length: 8 }, (_, group) => bytes.readUInt16BE(group * 2));
  let gapStart = 0;
  let gapLength = 0;
  let run = 0;
  groups.forEach((group, at) => {
    run = group === 0 ? run + 1 : 0;
    if (run > gapLength) [gapStart, gapLength] = [at + 1 - run, run];
  });
  if (gapStart === 0 && (gapLength === 6 || (gapLength === 5 && groups[5] === 0xffff))) {
    return `::${gapLength === 5 ? 'ffff:' : ''}${inet4Text(bytes.subarray(12))}`;
  }
  const hex = groups.map((group) => group.toString(16));
  if (gapLength === 0) return hex.join(':');
  return `${hex.slice(0, gapStart).join(':')}::${hex.slice(gapStart + gapLength).join(':')}`;
}
