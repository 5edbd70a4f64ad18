import { objectList } from '../object-list.js';
import { ByteWriter } from '../bytes/byte-writer.js';
import type { Checkpoint } from '../state/store.js';
import type { Casualty } from './dead-letters/letter.js';
import type { Message } from './message.js';

/** What a message costs beside its bytes, so that a flood of tiny ones is bounded too. */
const MESSAGE_OVERHEAD = 128;
/** A wave of this size is a sign of a backlog. */
const LARGE_WAVE_BYTES = 128 << 10;
/** A request costs both sides as much as dozens of records do, so large waves are this far apart. */
const LARGE_WAVE_INTERVAL_MS = 10;

/** The messages that gather while the previous ones are on their way. */
export class Wave {
  readonly arena: ByteWriter;
  messages = objectList<Message>();
  /** Records that could not be made into messages, on their way to the dead-letter destination. */
  casualties: Casualty[] = [];
  /** What its contents hold outside the arena. */
  otherBytes = 0;
  /** Where to carry on once this wave and all before it are delivered. */
  checkpoint: Checkpoint | undefined;
  /** How much of this wave comes before the checkpoint. */
  covered = { messages: 0, casualties: 0 };

  constructor(private readonly capacity: number) {
    this.arena = new ByteWriter(capacity);
  }

  get isFull(): boolean {
    const overhead = this.messages.length * MESSAGE_OVERHEAD;
    return this.arena.length + this.otherBytes + overhead >= this.capacity;
  }

  get isEmpty(): boolean {
    return this.messages.length + this.casualties.length === 0 && this.checkpoint === undefined;
  }

  /** All that it holds so far comes before this checkpoint. */
  mark(checkpoint: Checkpoint): void {
    this.checkpoint = checkpoint;
    this.covered = { messages: this.messages.length, casualties: this.casualties.length };
  }

  clear(): void {
    this.arena.clear();
    this.messages = objectList();
    this.casualties = [];
    this.otherBytes = 0;
    this.checkpoint = undefined;
  }
}

interface OutboxHandlers {
  deliver(wave: Wave): Promise<void>;
  onFailure(error: unknown): void;
}

/**
 * Two waves that take turns: one fills while the other is delivered. An idle sink gets a record at
 * once and a busy one gets large batches. As one wave is confirmed whole before the next leaves, a
 * checkpoint can never pass an unconfirmed record.
 */
export class Outbox {
  filling: Wave;
  private spare: Wave;
  private sending: Promise<void> | undefined;
  /** Something waits for the wave that is on its way, so no pause follows it. */
  private isAwaited = false;
  private endPause: (() => void) | undefined;

  constructor(
    capacity: number,
    private readonly handlers: OutboxHandlers,
  ) {
    this.filling = new Wave(Math.ceil(capacity / 2));
    this.spare = new Wave(Math.ceil(capacity / 2));
  }

  /** Sends what has gathered, now or as soon as the sink is free. */
  dispatch(): void {
    if (this.sending || this.filling.isEmpty) return;
    const wave = this.filling;
    this.filling = this.spare;
    this.spare = wave;
    this.isAwaited = false;
    // After a failure `sending` stays, rejected: nothing more is sent, and each wait throws.
    this.sending = this.send(wave);
    this.sending.catch((error: unknown) => this.handlers.onFailure(error));
  }

  async waitForRoom(): Promise<void> {
    if (this.filling.isFull) this.dispatch();
    while (this.filling.isFull) await this.hurry();
  }

  /** Resolves when everything so far is confirmed. */
  async drain(): Promise<void> {
    this.dispatch();
    while (this.sending) await this.hurry();
  }

  private hurry(): Promise<void> | undefined {
    this.isAwaited = true;
    this.endPause?.();
    return this.sending;
  }

  private async send(wave: Wave): Promise<void> {
    const leftAt = performance.now();
    await this.handlers.deliver(wave);
    const pauseMs = leftAt + LARGE_WAVE_INTERVAL_MS - performance.now();
    if (wave.arena.length >= LARGE_WAVE_BYTES && pauseMs > 0 && !this.isAwaited) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, pauseMs);
        this.endPause = () => resolve(clearTimeout(timer));
      });
    }
    wave.clear();
    this.sending = undefined;
    this.dispatch();
  }
}
