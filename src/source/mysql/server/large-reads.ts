import { connect, type Socket, type TcpNetConnectOpts } from 'node:net';

const LEAST_ROOM = 16 << 10;
const LEAST_SLAB_BYTES = 128 << 10;
const MOST_SLAB_BYTES = 1 << 20;
const SHORT_LIFE_MS = 1;
/** A slab that lasts much longer outlives two minor collections, and then needs a full one. */
const LONG_LIFE_MS = 3;

/**
 * A socket that reads into one part after another of large buffers. Node would allocate for each
 * read, and take at most 64 KiB. No part is used twice, since records are views on them.
 */
export function connectWithLargeReads(options: TcpNetConnectOpts): Socket {
  let room = Buffer.allocUnsafeSlow(LEAST_ROOM);
  let slabBytes = LEAST_SLAB_BYTES;
  let slabMadeAt = 0;

  const nextSlab = (): Buffer<ArrayBuffer> => {
    const now = performance.now();
    const lifeMs = now - slabMadeAt;
    if (lifeMs < SHORT_LIFE_MS) slabBytes = Math.min(slabBytes * 2, MOST_SLAB_BYTES);
    else if (lifeMs > LONG_LIFE_MS) slabBytes = Math.max(slabBytes / 2, LEAST_SLAB_BYTES);
    slabMadeAt = now;
    return Buffer.allocUnsafeSlow(slabBytes);
  };

  const callback = (count: number): boolean => {
    const chunk = room.subarray(0, count);
    room = room.length - count >= LEAST_ROOM ? room.subarray(count) : nextSlab();
    socket.emit('data', chunk);
    return true;
  };

  const socket = connect({ ...options, onread: { buffer: () => room, callback } });
  return socket;
}
