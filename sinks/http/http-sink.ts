import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { FatalError, messageOf } from '../../src/index.js';
import type { Format, Message, SendFailure, Sink, SinkLimits } from '../../src/index.js';
import { followsDelete } from '../common/tombstones.js';
import { Endpoint, type Reply } from './client.js';
import { type HttpOptions, PREFIX } from './options.js';
import { buildRequest, groupByHeaders, type Request } from './request.js';
import { type Tokens, tokensFor } from './tokens.js';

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

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const waiting = groupByHeaders(messages).reverse();
    for (let group; (group = waiting.pop());) {
      const failure = await this.attempt(group, signal);
      if (!failure) continue;
      if (failure.verdict === 'retry') {
        return [{ ...failure, messages: [group, ...waiting.reverse()].flat() }];
      }
      if (group.length > 1) {
        // Halving finds the record at fault, or a size that the receiver takes.
        const half = group.length >> 1;
        waiting.push(group.slice(half), group.slice(0, half));
        continue;
      }
      // The rest must wait: unless the record is set aside, capture stops here.
      const rest = waiting.reverse().flat();
      return [
        failure,
        { verdict: 'retry', messages: rest, reason: 'they follow a rejected record' },
      ];
    }
    return [];
  }

  async close(): Promise<void> {
    this.endpoint.close();
    this.tokens?.close();
  }

  private async attempt(
    messages: Message[],
    signal: AbortSignal,
  ): Promise<SendFailure | undefined> {
    let reply: Reply;
    try {
      const waitMs = this.quietUntil - performance.now();
      if (waitMs > 0) await sleep(waitMs, undefined, { signal });
      const request = buildRequest(messages, this.options, this.format);
      if (typeof request === 'string') return { verdict: 'rejected', messages, reason: request };
      reply = await this.post(request, signal);
    } catch (error) {
      if (error instanceof FatalError) throw error;
      return { verdict: 'retry', messages, reason: messageOf(error) };
    }
    const { status, headers } = reply;
    if (status >= 200 && status < 300) return undefined;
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
    return { verdict: REJECTIONS.has(status) ? 'rejected' : 'retry', messages, reason };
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
