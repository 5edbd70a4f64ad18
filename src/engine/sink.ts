import type { Options, Values } from '../config/option.js';
import type { Format, RecordPart } from '../converters/converter.js';
import { FatalError } from '../errors.js';
import type { Plugin, PluginContext } from '../plugin.js';
import type { Message } from './message.js';
import type { ReadBack } from './read-back.js';

export interface SinkLimits {
  /** How long a batch may stay undelivered, retries included, before capture stops. 0: no limit. */
  readonly deliveryTimeoutMs: number;
  /** The most messages in one `send`. */
  readonly batchMessages?: number;
  /** The most bytes in one `send`, by `sizeOf`. A larger message is sent alone. */
  readonly batchBytes?: number;
  /** A message's bytes as the service counts them, if that is not `Message.size`. */
  sizeOf?(message: Message): number;
  /** A larger message is rejected without being sent. */
  readonly messageBytes?: number;
  /**
   * Splits messages into lanes that may overtake each other; a `send` then holds one lane's.
   * Messages of one topic and key must share a lane.
   */
  laneOf?(message: Message): string;
  /** How many lanes may have a `send` under way at once. 1 by default. */
  readonly concurrency?: number;
  /**
   * For a service that may store a batch in part or in any order: no `send` repeats a topic's key.
   * A null key conflicts with nothing.
   */
  readonly distinctKeys?: true;
}

/** Messages of a batch that were not confirmed. */
export interface SendFailure {
  /**
   * `retry` if trying again can help; `rejected` if the service can never accept them;
   * `no-destination` if their topic does not exist and the sink cannot create it.
   */
  readonly verdict: 'retry' | 'rejected' | 'no-destination';
  readonly messages: readonly Message[];
  /** For a rejection, with the limit that was broken and the remedy. */
  readonly reason: string;
}

/** The replica that holds a pipeline's lease. */
export interface Leader {
  readonly pipeline: string;
  /** Resolves when no other replica can have taken over. Throws a FatalError if one has. */
  confirm(): Promise<void>;
}

/** All that was sent since the last commit is void, and has to be read again. */
export class TransactionAborted extends FatalError {
  constructor(problem: string) {
    super(problem, 'Nothing is lost or repeated: the next start carries on from the last commit.');
  }
}

/**
 * A destination. Batching, back-off, deadlines and the checkpoint are the engine's work: a sink
 * makes one attempt and reports on it.
 */
export interface Sink {
  readonly limits: SinkLimits;
  /** What each message should carry. With `records`, it has bytes only if they are wanted too. */
  readonly wants?: { readonly ids?: true; readonly records?: true; readonly bytes?: true };

  /** True for a message that means nothing here, such as a tombstone. It is never sent. */
  skips?(message: Message): boolean;

  /** For a service that can refuse a former leader's writes. Called before `open`, if replicas can stand by. */
  fenceWith?(leader: Leader): void;

  /** Connects and proves that the settings work, without sending. Any error stops start-up. */
  open(): Promise<void>;

  /**
   * Resolves, with no failures, once the service has durably accepted every message.
   *
   * A lane's calls do not overlap. Messages of one topic and key must be stored in the order given,
   * so none may be stored after an earlier one that is to be retried. The lane's next call holds
   * exactly the messages to retry, in their order. Throwing a FatalError stops capture; any other
   * error retries the whole batch, so reconnect here if need be.
   *
   * `signal` aborts when the engine gives up: send nothing more after that.
   */
  send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]>;

  /** Releases every handle without waiting for the service. May follow a failed `open`. */
  close(): Promise<void>;
}

export interface SinkContext extends PluginContext {
  readonly formats: Readonly<Record<RecordPart, Format>>;
  /** Set if this is the dead-letter destination. */
  readonly takesDeadLetters?: true;
}

export interface NamedSink {
  /** As in the properties. */
  readonly name: string;
  readonly sink: Sink;
}

/** `create` throws a FatalError if the sink cannot carry the formats. */
export interface SinkPlugin<O extends Options = Options> extends Plugin<Sink, O, SinkContext> {
  /** Connects for `tailrace verify`. Throws a FatalError if these options leave no copy to check. */
  readBack?(values: Values<O>): Promise<ReadBack>;
}

export function defineSink<O extends Options>(plugin: SinkPlugin<O>): SinkPlugin<O> {
  return plugin;
}
