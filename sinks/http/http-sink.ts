import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { FatalError } from '../../src/index.js';
import type { Format, Message, SendFailure, Sink, SinkLimits } from '../../src/index.js';
import { InvalidRequest, type Part, sendParts } from '../common/parts.js';
import { followsDelete } from '../common/tombstones.js';
import { Endpoint, type Reply } from './client.js';
import { tokensFor } from './issuers.js';
import { type HttpOptions, PREFIX } from './options.js';
import { buildRequest, groupByHeaders, type Request } from './request.js';
import type { Tokens } from './tokens.js';

/** Under the megabyte that common reverse proxies allow by default. */
const BATCH_BYTES = 1e6;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** These blame the content. Any other failure may be the receiver's, and must not lose a record. */
const REJECTIONS = new Set([400, 413, 422, 431]);

export class HttpSink implements Sink {
  readonly limits: SinkLimits;
  readonly wants: Sink['wants'];
  readonly skips = followsDelete;
  private readonly endpoint: Endpoint;
  private readonly tokens: Tokens | undefined;
  /** When the receiver asked to be left alone until. */
  private quietUntil = 0;

  constructor(
    url: string,
    private readonly options: HttpOptions,
    private readonly format: Format,
  ) {
    const { retries, timeoutMs, retryIntervalMs, concurrency } = options;
    const patienceMs = Math.max(retries, 1) * (timeoutMs + retryIntervalMs);
    this.limits = {
      deliveryTimeoutMs: Math.min(patienceMs, LONGEST_TIMER_MS),
      ...(options.batches
        ? { batchMessages: options.batchSize, batchBytes: BATCH_BYTES }
        : { batchMessages: 1 }),
      ...(concurrency > 1 && {
        concurrency,
        laneOf: (message) => String(hashOf(message) % concurrency),
      }),
    };
    this.wants = options.authentication === 'standard-webhooks' ? { ids: true } : {};
    this.endpoint = new Endpoint(url, timeoutMs);
    this.tokens = tokensFor(options);
  }

  async open(): Promise<void> {
    await this.endpoint.reach();
    await this.tokens?.authorization();
  }

  send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    return sendParts(groupByHeaders(messages), (part) => this.attempt(part, signal));
  }

  async close(): Promise<void> {
    this.endpoint.close();
    this.tokens?.close();
  }

  private async attempt(part: Part, signal: AbortSignal): Promise<[]> {
    const waitMs = this.quietUntil - performance.now();
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
    const request = buildRequest(part, this.options, this.format);
    if (typeof request === 'string') throw new InvalidRequest(request);
    const { status, headers } = await this.post(request, signal);
    if (status >= 200 && status < 300) return [];
    // The reply's body may quote the row, so it is never shown.
    const reason = `${this.endpoint.origin} answered ${status}`;
    if (status === 401 || status === 403) {
      throw new FatalError(
        `The http sink's credentials were refused: ${reason}.`,
        `Check the ${PREFIX}authentication.* properties.`,
      );
    }
    if (status >= 300 && status < 400) {
      throw new FatalError(
        `The http sink follows no redirect: ${reason}.`,
        `Set ${PREFIX}url to the final address.`,
      );
    }
    this.noteRetryAfter(headers['retry-after']);
    throw REJECTIONS.has(status) ? new InvalidRequest(reason) : new Error(reason);
  }

  private async post({ headers, body }: Request, signal: AbortSignal): Promise<Reply> {
    for (let isRenewed = false; ; isRenewed = true) {
      const authorization = this.tokens && (await this.tokens.authorization());
      if (authorization) headers.Authorization = authorization;
      signal.throwIfAborted();
      const reply = await this.endpoint.post(headers, body);
      const isRefused = reply.status === 401 || reply.status === 403;
      if (!authorization || !isRefused || isRenewed) return reply;
      this.tokens.discard(authorization);
    }
  }

  private noteRetryAfter(text: string | undefined): void {
    if (text === undefined) return;
    const waitMs = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
    if (waitMs > 0) this.quietUntil = performance.now() + Math.min(waitMs, this.options.timeoutMs);
  }
}

/** Records without a key stay in order within their topic. */
function hashOf(message: Message): number {
  const seed = crc32(message.topic);
  if (message.keySize <= 0) return seed;
  return message.withKey((buffer, start, end) => crc32(buffer.subarray(start, end), seed));
}
