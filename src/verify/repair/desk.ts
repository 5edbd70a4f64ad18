// The gateway's half of a repair's deletes. A delete is right only while no row has the key, and
// only the verifier can tell that of a key as the sink has it. So it holds the stream, reads the
// log to its end, and then hands in the keys that are still free. What the gateway had sent is in
// that log, and what it had not comes after the deletes.
import { randomUUID } from 'node:crypto';
import type { PipelineParts } from '../../engine/pipeline.js';
import { errorReply, jsonReply, type Reply, type Route } from '../../monitor/route.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { Source, SourceBatch } from '../../source/source.js';
import type { Checkpoint } from '../../state/store.js';

export const HOLD_PATH = '/api/repairs/hold';
export const DELETE_PATH = '/api/repairs/delete';
/** A verifier that dies delays the stream by no more than this. */
const LONGEST_HOLD_MS = 5000;

export interface DeleteAnswer {
  /** False if the hold had run out, or the pipeline was interrupted. */
  readonly delivered: boolean;
}

interface Insertion {
  readonly records: readonly ChangeRecord[];
  /** Only the first call counts. */
  settle(delivered: boolean): void;
}

interface Hold {
  readonly id: string;
  readonly checkpoint: Checkpoint;
  end(insertion?: Insertion): void;
}

export class RepairDesk {
  readonly routes: readonly Route[] = [
    { method: 'POST', path: HOLD_PATH, answer: () => this.requestHold() },
    { method: 'POST', path: DELETE_PATH, answer: (body) => this.requestDeletes(body) },
  ];
  private readonly waiting: ((id: string) => void)[] = [];
  private hold: Hold | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly source: Source) {}

  /** The same parts, whose source has room for deletes between its batches. */
  serving(parts: PipelineParts): PipelineParts {
    const read: Source['read'] = (saved, options) =>
      this.serve(parts.source.read(saved, options), saved, options.signal);
    return { ...parts, source: { ...parts.source, read } };
  }

  private async *serve(
    batches: AsyncIterable<SourceBatch>,
    saved: Checkpoint | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<SourceBatch> {
    const iterator = batches[Symbol.asyncIterator]();
    let checkpoint = saved;
    let next: Promise<IteratorResult<SourceBatch>> | undefined;
    let insertion: Insertion | undefined;
    const onAbort = (): void => this.hold?.end();
    signal.addEventListener('abort', onAbort);
    try {
      for (;;) {
        // Once for each batch, so that holds cannot starve the stream.
        if (checkpoint && this.waiting.length > 0 && !signal.aborted) {
          insertion = await this.grantHold(checkpoint);
          if (insertion?.records.length) {
            yield { records: insertion.records, checkpoint, mustSave: true };
          }
          insertion?.settle(true);
        }
        const pending = (next ??= iterator.next());
        const result = await new Promise<IteratorResult<SourceBatch> | void>((resolve, reject) => {
          pending.then(resolve, reject);
          // V8 puts a closure that is assigned to a property in the old generation, where it
          // would keep each batch alive until a full collection.
          this.wake = resolve;
          if (checkpoint && this.waiting.length > 0) setImmediate(this.wake);
        });
        if (!result) continue;
        next = undefined;
        if (result.done) return;
        // Only where the source can resume, which is where a sink may commit.
        if (result.value.checkpoint || result.value.records.length > 0)
          ({ checkpoint } = result.value);
        yield result.value;
      }
    } finally {
      insertion?.settle(false);
      signal.removeEventListener('abort', onAbort);
      // A source that is waiting for changes ends only once the pipeline has stopped it.
      const closed = iterator.return?.();
      if (next) closed?.catch(() => {});
      else await closed;
    }
  }

  private grantHold(checkpoint: Checkpoint): Promise<Insertion | undefined> {
    return new Promise((resolve) => {
      const end = (insertion?: Insertion): void => {
        clearTimeout(timer);
        this.hold = undefined;
        resolve(insertion);
      };
      const timer = setTimeout(end, LONGEST_HOLD_MS);
      this.hold = { id: randomUUID(), checkpoint, end };
      this.waiting.shift()!(this.hold.id);
    });
  }

  private requestHold(): Promise<Reply> {
    return new Promise((resolve) => {
      this.waiting.push((hold) => resolve(jsonReply(200, { hold })));
      this.wake?.();
    });
  }

  private async requestDeletes(body: string): Promise<Reply> {
    const [auditing, { deletionsIn, parseDeleteRequest }] = await Promise.all([
      this.source.auditing(),
      import('./delete-request.js'),
    ]);
    const request = parseDeleteRequest(body);
    if (!request) return errorReply(400, 'This path is for `tailrace verify --repair` alone.');
    const { hold } = this;
    if (hold?.id !== request.hold)
      return jsonReply(200, { delivered: false } satisfies DeleteAnswer);
    const records = deletionsIn(request, (name) => auditing.tableAt(hold.checkpoint, name));
    if (!records) {
      hold.end();
      return errorReply(400, 'The gateway does not capture these tables with these keys.');
    }
    const delivered = await new Promise<boolean>((settle) => hold.end({ records, settle }));
    return jsonReply(200, { delivered } satisfies DeleteAnswer);
  }
}
