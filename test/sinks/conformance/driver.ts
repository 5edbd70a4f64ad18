import type { Properties } from '../../../tools/support/properties.js';

/** Stands in for a hook whose scenario cannot apply. The suite's title shows the reason. */
export class Inapplicable {
  constructor(readonly reason: string) {}
}

export const cannot = (reason: string) => new Inapplicable(reason);

/** One stored message, as a consumer gets it. */
export interface Arrived {
  /** Left out if the service has no place for keys. */
  key?: string | null;
  /** A sink that keeps a copy gives each row as `JSON.stringify({ after: { id, n } })`. */
  value: Buffer | string | null;
  headers?: Record<string, string>;
}

type RefusedCount = () => number | Promise<number>;

/** What the suite needs to know of a sink and its server. Each scenario has a topic of its own. */
export interface Driver {
  /** The `debezium.sink.type`, and the name of its file in conf/. */
  readonly sink: string;
  /** Tells apart several drivers of one sink. */
  readonly variant?: string;

  /**
   * Starts the one server, and returns its port. The sink reaches it through `proxyPort`, which a
   * server that tells clients its address must advertise. The proxy is up once this returns.
   */
  start(proxyPort: number): Promise<number>;
  stop(): Promise<void>;

  /**
   * Creates whatever a topic such as `t.c12.orders` needs, and returns the properties that deliver
   * it through the proxy. They are laid over conf/<sink>.properties; `undefined` removes a key.
   */
  prepare(topic: string): Properties | Promise<Properties>;

  /** All that the topic holds, each key's messages in order. It is called repeatedly. */
  read(topic: string): Arrived[] | Promise<Arrived[]>;

  /** Only each key's latest row is kept, as in a table. */
  readonly keepsLatestOnly?: true;

  /** What `read` gives for unusual records. */
  readonly encodes:
    | {
        /** The key of row 1, `{"id":1}` as sent. Undefined if keys are not carried. */
        key: string | undefined;
        /** For a record with no key; `expect.any(String)` will do for a random one. */
        nullKey: unknown;
        /** A tombstone's value, as text; or SKIPPED. */
        tombstone: string | null | typeof SKIPPED;
        /** What the header `trace`, `"abc"` as sent, is among. Undefined if none is carried. */
        headers: Record<string, string> | undefined;
      }
    | Inapplicable;

  /**
   * Values in a binary format: whether `read` gives the same bytes, after undoing the sink's own
   * encoding if it has one, or start-up refuses the format.
   */
  readonly binary: 'carried' | 'refused' | Inapplicable;

  /** Waits until the server could survive a crash. It runs before the records in flight are sent. */
  beforeCrash?(): Promise<void>;

  /** Kills the server without warning and starts it again, on the same port and data. */
  readonly crash: (() => Promise<void>) | Inapplicable;

  /**
   * Makes the server take some messages of a batch for this topic and refuse others, for a while.
   * Returns a function that says how many it has refused.
   */
  readonly refusePart: ((topic: string) => RefusedCount | Promise<RefusedCount>) | Inapplicable;

  /** A value of this many bytes can never be accepted. */
  readonly oversizeBytes: number | Inapplicable;

  /** Laid over `prepare`'s properties. Give each secret among them the text WRONG_SECRET. */
  readonly wrongCredentials: (() => Properties) | Inapplicable;
}

export const SKIPPED = Symbol('skipped');
export const WRONG_SECRET = 'wrong-secret-7';
