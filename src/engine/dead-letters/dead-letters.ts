import { ByteWriter } from '../../bytes/byte-writer.js';
import type { Logger } from '../../monitor/logger.js';
import type { Lease } from '../../state/store.js';
import { Delivery, messagesOf } from '../delivery/delivery.js';
import { describe } from '../describe.js';
import { type Addressee, type Casualty, letterConverter, letterFor } from './letter.js';
import type { Message } from '../message.js';
import type { EngineObserver } from '../observer.js';
import { RecordEncoder } from '../record-encoder.js';
import type { NamedSink } from '../sink.js';

export interface DeadLetterDestination extends NamedSink, Addressee {
  /** How many of a table's records in a row may fail. */
  readonly longestRun: number;
}

/** Writes what is set aside to the dead-letter destination. */
export class DeadLetters {
  private readonly full: Delivery;
  private readonly brief: Delivery;
  private readonly encoder: RecordEncoder;
  private total = 0;

  constructor(
    private readonly destination: DeadLetterDestination,
    private readonly log: Logger,
    engine?: EngineObserver,
    lease?: Lease,
  ) {
    const { name, sink } = destination;
    const title = `${name} dead-letter destination`;
    const observer = engine?.sink(`${name} dead-letter`);
    this.full = new Delivery(sink, log, { title, observer, lease, tolerates: ['rejected'] });
    this.brief = new Delivery(sink, log, { title, observer, lease });
    const json = letterConverter();
    this.encoder = new RecordEncoder({ key: json, value: json, header: json }, [sink]);
  }

  /** Resolves once every letter is confirmed. Calls must not overlap. */
  async post(casualties: readonly Casualty[]): Promise<void> {
    const letters = await this.write(casualties, true);
    const tooLarge = messagesOf(await this.full.deliver(letters));
    const again = casualties.filter((_, index) => tooLarge.has(letters[index]!));
    await this.brief.deliver(await this.write(again, false));
    for (const casualty of casualties) {
      const text = `Set aside ${describe(casualty)}: ${casualty.reason}`;
      this.log.warn(text, { deadLetters: ++this.total });
    }
  }

  giveUp(error: unknown): void {
    this.full.giveUp(error);
    this.brief.giveUp(error);
  }

  private async write(casualties: readonly Casualty[], withRecord: boolean): Promise<Message[]> {
    const memory = { arena: new ByteWriter(), otherBytes: 0 };
    const letters: Message[] = [];
    for (const casualty of casualties) {
      const letter = letterFor(casualty, this.destination, withRecord);
      await this.encoder.prepare(letter);
      letters.push(this.encoder.encode(letter, memory)!);
    }
    return letters;
  }
}
