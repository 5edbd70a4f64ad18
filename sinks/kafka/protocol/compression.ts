import { promisify } from 'node:util';
import { loadZstd } from './decompression.js';
import type { KafkaOptions } from '../options.js';

export interface Codec {
  /** In a batch's attributes. */
  readonly id: number;
  compress(records: Buffer): Uint8Array | Promise<Uint8Array>;
}

/** Below this, handing the work to another thread costs more than doing it. */
const THREADED_FROM_BYTES = 16 << 10;

function codecOf(
  id: number,
  here: (records: Buffer) => Uint8Array,
  threaded: (records: Buffer) => Promise<Uint8Array>,
): Codec {
  return {
    id,
    compress: (records) => (records.length < THREADED_FROM_BYTES ? here : threaded)(records),
  };
}

export async function loadCodec(options: KafkaOptions): Promise<Codec | undefined> {
  switch (options.compression) {
    case 'none':
      return undefined;
    case 'gzip': {
      const { gzip, gzipSync } = await import('node:zlib');
      const level = options.gzipLevel;
      return codecOf(
        1,
        (records) => gzipSync(records, { level, chunkSize: 1024 }),
        // Each further chunk of output would wait for a turn of the event loop.
        (records) => promisify(gzip)(records, { level, chunkSize: records.length >> 1 }),
      );
    }
    case 'snappy': {
      const { compress, compressSync } = await import('snappy');
      return codecOf(2, compressSync, compress);
    }
    case 'lz4': {
      const { compressFrame, compressFrameSync } = await import('lz4-napi');
      return codecOf(3, compressFrameSync, compressFrame);
    }
    case 'zstd': {
      const { compress } = await loadZstd();
      return { id: 4, compress: (records) => compress(records, options.zstdLevel) };
    }
  }
}
