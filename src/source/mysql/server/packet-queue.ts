import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { objectList } from '../../../object-list.js';
import { PeerSilent } from './errors.js';
import { noteBytesRead } from './spent-buffers.js';

/** A payload, as a range of the buffer that the socket filled. */
export interface Packet {
  readonly buffer: Buffer;
  readonly start: number;
  readonly end: number;
}

/** Past this, the socket is paused, and TCP holds the server back. */
const READ_AHEAD_BYTES = 96 << 10;

/**
 * This much at once means that more is waiting. The event loop then gets a turn: one large batch
 * costs less than many small, and a socket that is never dry would keep the sink's answers waiting.
 */
const BACKLOG_BYTES = 16 << 10;

const SILENCE_CHECKS = 4;

/** Between a connection, which pushes packets, and one reader, which takes them when it can. */
export class PacketQueue {
  /** What the last `wait` made available to `next`. */
  taken: readonly Packet[] = objectList();
  private arrived = objectList<Packet>();
  private arrivedBytes = 0;
  private nextTaken = 0;
  private ending: { readonly error?: Error } | undefined;
  private wakeReader: (() => void) | undefined;
  private readonly watchdog: NodeJS.Timeout | undefined;
  private silentChecks = 0;
  private bytesAtLastCheck = 0;

  constructor(
    private readonly socket: () => Socket,
    /** How long the peer may send nothing while the reader waits for it. 0 is for ever. */
    private silenceMs: number,
    /** The same, until the first `expectTraffic`. */
    private firstSilenceMs = silenceMs,
  ) {
    if (silenceMs === 0) return;
    this.watchdog = setInterval(() => this.checkSilence(), silenceMs / SILENCE_CHECKS).unref();
  }

  push(buffer: Buffer, start: number, end: number): void {
    this.add({ buffer, start, end });
  }

  add(packet: Packet): void {
    this.arrived.push(packet);
    this.arrivedBytes += packet.end - packet.start;
    if (this.arrivedBytes > READ_AHEAD_BYTES) this.socket().pause();
    this.wake();
  }

  /** Nothing more will come. Packets that came before are still read. */
  end(error?: Error): void {
    this.ending ??= { error };
    clearInterval(this.watchdog);
    this.wake();
  }

  /** The peer is past its slow start. */
  expectTraffic(): void {
    this.firstSilenceMs = this.silenceMs;
  }

  /** Undefined if it is time to `wait`. */
  next(): Packet | undefined {
    return this.nextTaken < this.taken.length ? this.taken[this.nextTaken++] : undefined;
  }

  /** Resolves when there may be more, or with false at the end. */
  async wait(): Promise<boolean> {
    if (this.nextTaken < this.taken.length) return true;
    if (this.arrived.length === 0 && !this.ending) {
      await new Promise<void>((resolve) => (this.wakeReader = resolve));
    }
    if (this.arrivedBytes > BACKLOG_BYTES) await setImmediate();
    noteBytesRead(this.arrivedBytes);
    this.taken = this.arrived;
    this.nextTaken = 0;
    this.arrived = objectList();
    if (this.arrivedBytes > READ_AHEAD_BYTES) this.socket().resume();
    this.arrivedBytes = 0;
    if (this.taken.length > 0 || !this.ending) return true;
    if (this.ending.error) throw this.ending.error;
    return false;
  }

  /** Ends a `wait` early. */
  wake(): void {
    this.wakeReader?.();
    this.wakeReader = undefined;
  }

  private checkSilence(): void {
    const { bytesRead } = this.socket();
    const isSilent = this.arrived.length === 0 && bytesRead === this.bytesAtLastCheck;
    this.bytesAtLastCheck = bytesRead;
    this.silentChecks = isSilent ? this.silentChecks + 1 : 0;
    const silentMs = (this.silentChecks * this.silenceMs) / SILENCE_CHECKS;
    if (silentMs >= this.firstSilenceMs) {
      this.end(new PeerSilent(`the server has sent nothing for ${silentMs} ms`));
    }
  }
}
