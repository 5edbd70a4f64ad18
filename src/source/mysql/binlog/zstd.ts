import type { ZSTDDecoder } from 'zstddec/stream';

let decoder: ZSTDDecoder | undefined;

/** Must have resolved before the first `inflateZstd`. */
export async function prepareZstd(): Promise<void> {
  const created = new (await import('zstddec/stream')).ZSTDDecoder();
  await created.init();
  decoder = created;
}

export function* inflateZstd(compressed: Buffer): Iterable<Buffer> {
  if (!decoder) throw new Error('inflateZstd was called before prepareZstd.');
  let wasEmpty = false;
  for (const piece of decoder.decodeStreaming([compressed])) {
    if (piece.length > 0) yield Buffer.from(piece.buffer, piece.byteOffset, piece.length);
    else if (wasEmpty) throw new Error('A compressed transaction is damaged.');
    wasEmpty = piece.length === 0;
  }
}
