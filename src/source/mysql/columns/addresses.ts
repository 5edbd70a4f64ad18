// MariaDB's UUID, INET4 and INET6: bytes in the binlog, printed here as a query prints them.
import { required } from '../../../record/schema.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import { zeroPadded } from './binary.js';
import { logical, type ColumnCodec } from './codec.js';
import type { Decode } from './decode.js';

const decodePrinted: Decode = (buffer, start, end, writer) => writer.utf8(buffer, start, end);

export function addressCodec({ type }: ColumnDefinition): ColumnCodec {
  const print = type === 'uuid' ? uuidText : type === 'inet4' ? inet4Text : inet6Text;
  const decodeBytes = zeroPadded(type === 'inet4' ? 4 : 16, (buffer, start, end, writer) =>
    writer.string(print(buffer.subarray(start, end))),
  );
  return {
    schema: required('string', type === 'uuid' ? logical('data.Uuid') : undefined),
    decoder: (wire) => (wire === 'snapshot' ? decodePrinted : decodeBytes),
    defaultValue: (declared) => (declared.kind === 'string' ? declared.text : undefined),
  };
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
