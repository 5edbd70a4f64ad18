import { randomUUID } from 'node:crypto';
import { FatalError, messageOf } from '../../src/index.js';
import type { Message, SendFailure, Sink, SinkContext, SinkLimits } from '../../src/index.js';
import { Failures } from '../common/failures.js';
import { keyLane, textLane } from '../common/key-lanes.js';
import { KeySet } from '../common/key-runs.js';
import { missingDestination } from '../common/missing-destination.js';
import { InvalidRequest, type Part, sendParts } from '../common/parts.js';
import { followsDelete } from '../common/tombstones.js';
import { codeOf, deliveryTimeoutOf, denied, isDenial, passingFault } from './client.js';
import { asId, type Content, contentOf, type Draft } from './entry.js';
import type { EntryOptions } from './options.js';

const LARGEST_MESSAGE_BYTES = 1 << 20;
/** What a topic takes by default. A queue or topic judges anything larger by its own setting. */
const BATCH_BYTES = 256 << 10;
const MISSING = /^(NotFound|QueueDoesNotExist)|NonExistentQueue/;
const INVALID = /InvalidParameter|ParameterValueInvalid|InvalidMessageContents|BatchRequestTooLong/;

export interface Entry extends Content {
  readonly target: string;
  readonly group: string | undefined;
  readonly isEntityGroup: boolean;
  /** Set for a FIFO target, and only then. */
  readonly deduplicationId: string | undefined;
}

/** Each entry's id is its index in the request. */
export interface BatchReply {
  readonly Successful?: readonly { Id?: string }[];
  readonly Failed?: readonly { Id?: string; Code?: string; Message?: string }[];
}

export const isFifo = (target: string): boolean => target.endsWith('.fifo');
export const isMissing = (error: unknown): boolean => MISSING.test(codeOf(error));

/** SQS and SNS, which both take ten entries a request and may refuse any of them. */
export abstract class EntrySink implements Sink {
  readonly limits: SinkLimits;
  readonly skips = followsDelete;
  private readonly entries = new WeakMap<Message, Entry>();
  /**
   * Ids that held across restarts could falsify: the five-minute window forgets old changes first,
   * so a replay could deliver a key's old change again and drop its newer one.
   */
  private readonly run = randomUUID();
  private entryCount = 0;

  /** The permission that sending needs. */
  protected abstract readonly action: string;
  abstract open(): Promise<void>;
  abstract close(): Promise<void>;
  /** The URL or ARN for a record's topic. */
  protected abstract targetOf(topic: string): string;
  protected abstract draft(message: Message, target: string): Draft;
  protected abstract put(entries: readonly Entry[], signal: AbortSignal): Promise<BatchReply>;

  constructor(
    private readonly entryOptions: EntryOptions,
    protected readonly formats: SinkContext['formats'],
  ) {
    const { batchSize, concurrency } = entryOptions;
    this.limits = {
      deliveryTimeoutMs: deliveryTimeoutOf(entryOptions),
      batchMessages: batchSize,
      batchBytes: BATCH_BYTES,
      messageBytes: LARGEST_MESSAGE_BYTES,
      sizeOf: (message) => this.entryOf(message).bytes,
      laneOf: (message) => {
        const { target, group } = this.entryOf(message);
        const lane = isFifo(target) ? textLane(group!, concurrency) : keyLane(message, concurrency);
        return `${target} ${lane}`;
      },
      concurrency,
    };
  }

  send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    return sendParts(this.cutAtRepeats(messages), (part) => this.request(part, signal));
  }

  private entryOf(message: Message): Entry {
    let entry = this.entries.get(message);
    if (entry) return entry;
    const target = this.targetOf(message.topic);
    const draft = this.draft(message, target);
    const { body, attributes, bytes } = contentOf(message, draft, this.formats);
    entry = {
      target,
      body,
      attributes,
      bytes,
      group: draft.group === undefined ? undefined : asId(draft.group),
      isEntityGroup: isFifo(target) && draft.isEntityGroup === true,
      deduplicationId: isFifo(target) ? this.deduplicationIdOf(draft) : undefined,
    };
    this.entries.set(message, entry);
    return entry;
  }

  private deduplicationIdOf({ headers }: Draft): string {
    const { deduplicationHeader } = this.entryOptions;
    const own = deduplicationHeader && headers.get(deduplicationHeader);
    return own ? asId(own) : `${this.run}-${this.entryCount++}`;
  }

  /**
   * An entry may be stored although an earlier one is refused, so no request repeats a key or an
   * entity. `distinctKeys` would ensure that too, but would reorder the keys of one FIFO group.
   */
  private cutAtRepeats(messages: readonly Message[]): Part[] {
    const parts: Message[][] = [[]];
    let keys = new KeySet();
    const entities = new Set<string | undefined>();
    for (const message of messages) {
      const { group, isEntityGroup } = this.entryOf(message);
      if (keys.has(message) || (isEntityGroup && entities.has(group))) {
        parts.push([]);
        keys = new KeySet();
        entities.clear();
      }
      parts.at(-1)!.push(message);
      keys.add(message);
      if (isEntityGroup) entities.add(group);
    }
    return parts;
  }

  private async request(part: Part, signal: AbortSignal): Promise<SendFailure[]> {
    const entries = part.map((message) => this.entryOf(message));
    const { target } = entries[0]!;
    let reply: BatchReply;
    try {
      reply = await this.put(entries, signal);
    } catch (error) {
      if (error instanceof FatalError) throw error;
      const code = codeOf(error);
      if (isMissing(error)) return missingDestination(part, `${target} does not exist`);
      if (isDenial(code)) throw denied(this.action, target, code);
      if (INVALID.test(code)) throw new InvalidRequest(rejection(code, messageOf(error)));
      throw passingFault(error);
    }
    const stored = new Set(reply.Successful?.map(({ Id }) => Id));
    const failures = new Failures();
    for (const [index, message] of part.entries()) {
      if (stored.has(String(index))) continue;
      const failure = reply.Failed?.find(({ Id }) => Id === String(index));
      const { Code: code = 'no answer', Message: text = '' } = failure ?? {};
      if (isDenial(code)) throw denied(this.action, target, code);
      if (INVALID.test(code)) failures.add('rejected', message, rejection(code, text));
      else failures.add('retry', message, `${target} refused part of a batch (${code})`);
    }
    return failures.list();
  }
}

/** The service's text may quote the row, so only a limit is taken from it. */
function rejection(code: string, text: string): string {
  if (!/too ?long|(shorter|longer) than/i.test(`${code} ${text}`)) return `it is invalid (${code})`;
  const limit = /than (\d+) bytes/.exec(text)?.[1] ?? `by default ${BATCH_BYTES}`;
  return `it is over the destination's MaximumMessageSize (${limit} bytes), which can be raised to ${LARGEST_MESSAGE_BYTES}`;
}
