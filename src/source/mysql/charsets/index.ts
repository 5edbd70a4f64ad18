// Text in any of the server's character sets, as its `CONVERT(… USING utf8mb4)` gives it.
// The one exception: a code that the server has no character for becomes U+FFFD rather than `?`.
import { isAscii } from 'node:buffer';
import { ByteWriter } from '../../../bytes/byte-writer.js';
import { FatalError } from '../../../errors.js';
import { catchValue } from '../../../record/values.js';
import type { Decode } from '../columns/decode.js';
import { CORRECTIONS } from './corrections.js';
import { LEGACY_SETS } from './legacy-sets.js';
import { TableTranscoder } from './table.js';
import type { Transcoder } from './utf8.js';
import { WIDE_SETS } from './wide.js';

/** Below this, a loop beats the cost of calling into the runtime. */
const SHORT_SCAN = 96;

const passUtf8: Decode = (buffer, start, end, writer) => writer.utf8(buffer, start, end);

// The server converts `binary` to a character set by taking the bytes as they are.
const decoders = new Map(['utf8mb4', 'utf8mb3', 'binary'].map((name) => [name, passUtf8]));

const scratch = new ByteWriter();

/** `charset` is the server's name in lower case, with `utf8mb3` for `utf8`. */
export function textDecoder(charset: string): Decode {
  let decode = decoders.get(charset);
  if (!decode) decoders.set(charset, (decode = decoderOver(transcoderFor(charset))));
  return decode;
}

export function decodeText(charset: string, bytes: Buffer): string {
  const decode = textDecoder(charset);
  return catchValue((writer) => decode(bytes, 0, bytes.length, writer)) as string;
}

function transcoderFor(charset: string): Transcoder {
  const legacySet = LEGACY_SETS.get(charset);
  if (legacySet) return new TableTranscoder(legacySet, CORRECTIONS[charset]);
  const wideSet = WIDE_SETS.get(charset);
  if (wideSet) return wideSet;
  throw new FatalError(
    `The character set "${charset}" is not one that Tailrace knows.`,
    'Convert the columns that use it to utf8mb4, or leave them out with column.exclude.list.',
  );
}

function decoderOver(transcoder: Transcoder): Decode {
  const { extendsAscii } = transcoder;
  return (buffer, start, end, writer) => {
    if (extendsAscii && isAllAscii(buffer, start, end)) return writer.utf8(buffer, start, end);
    transcoder.append(buffer, start, end, scratch);
    try {
      writer.utf8(scratch.buffer, 0, scratch.length);
    } finally {
      scratch.clear();
    }
  };
}

function isAllAscii(buffer: Buffer, start: number, end: number): boolean {
  if (end - start >= SHORT_SCAN) {
    return isAscii(new Uint8Array(buffer.buffer, buffer.byteOffset + start, end - start));
  }
  for (let at = start; at < end; at++) if (buffer[at]! >= 0x80) return false;
  return true;
}
