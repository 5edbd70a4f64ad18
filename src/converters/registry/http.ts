import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { FatalError, messageOf } from '../../errors.js';
import { readKeyStore, readTrustStore } from '../../tls/stores.js';
import type { TlsOptions } from './options.js';

const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
const LONGEST_REASON = 1500;

interface Endpoint extends TlsOptions {
  readonly urls: readonly string[];
  /** Replaces the credentials in the URL. */
  readonly authorization: string | undefined;
  readonly timeoutMs: number;
}

/** An answer that asking again would not change. */
export class Refusal extends Error {}

export function basicAuthorization(userInfo: string): string {
  return `Basic ${Buffer.from(userInfo).toString('base64')}`;
}

/** Requests to a registry. An outage is a plain Error, for the engine to retry. */
export class RegistryHttp {
  private current = 0;
  private tls: Promise<RequestOptions> | undefined;

  constructor(private readonly endpoint: Endpoint) {}

  /** The first URL, without credentials. */
  get publicUrl(): string {
    return withoutCredentials(this.endpoint.urls[0]!);
  }

  /** The JSON answer, or undefined for 404. With a body it is a POST. */
  async request<T>(
    path: string,
    body?: string,
    headers?: Record<string, string>,
  ): Promise<T | undefined> {
    const answer = await this.requestText(path, body, headers);
    try {
      return answer === undefined ? undefined : (JSON.parse(answer) as T);
    } catch {
      throw new FatalError(
        `${this.publicUrl} does not answer as a schema registry does.`,
        'Check its URL.',
      );
    }
  }

  async requestText(
    path: string,
    body?: string,
    headers?: Record<string, string>,
  ): Promise<string | undefined> {
    const { urls } = this.endpoint;
    const base = urls[this.current]!;
    const registry = `The schema registry at ${withoutCredentials(base)}`;
    const outage = (reason: string): Error => {
      this.current = (urls.indexOf(base) + 1) % urls.length;
      return new Error(`${registry} is unavailable: ${reason}.`);
    };
    const { status, answer } = await this.exchange(base + path, body, headers).catch(
      (error: unknown) => {
        if (error instanceof FatalError) throw error;
        const { code = '', name } = error as NodeJS.ErrnoException;
        if (name === 'AbortError') throw outage(`no answer in ${this.endpoint.timeoutMs} ms`);
        if (!UNTRUSTED.test(code)) throw outage(messageOf(error));
        const remedy = 'Check its trust store, key store and host name.';
        throw new FatalError(`${registry} failed the TLS handshake: ${messageOf(error)}.`, remedy);
      },
    );
    if (status < 300) return answer;
    if (status === 404) return undefined;
    if (status >= 500 || status === 408 || status === 429) throw outage(`HTTP ${status}`);
    if (status < 400) {
      throw new FatalError(`${registry} redirects (HTTP ${status}).`, 'Give its final URL.');
    }
    if (status !== 401 && status !== 403) throw new Refusal(reasonIn(answer) ?? `HTTP ${status}`);
    const remedy = 'Check the credentials, and that they may read and write subjects.';
    throw new FatalError(`${registry} denied access (HTTP ${status}).`, remedy);
  }

  private async exchange(
    url: string,
    body: string | undefined,
    headers: Record<string, string> | undefined,
  ): Promise<{ status: number; answer: string }> {
    const { authorization, timeoutMs } = this.endpoint;
    const isSecure = /^https/i.test(url);
    const options: RequestOptions = {
      ...(isSecure && (await (this.tls ??= readStores(this.endpoint)))),
      method: body === undefined ? 'GET' : 'POST',
      headers: {
        'content-type': 'application/json',
        ...(authorization && { authorization }),
        ...headers,
      },
      // Requests are rare, and a kept connection would only go stale.
      agent: false,
      signal: AbortSignal.timeout(timeoutMs),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (isSecure ? https : http).request(url, options, resolve).on('error', reject).end(body);
    });
    return { status: response.statusCode!, answer: await text(response) };
  }
}

async function readStores(options: TlsOptions): Promise<RequestOptions> {
  const { trustStore, trustStorePassword, keyStore, keyStorePassword, keyPassword } = options;
  return {
    ...(trustStore && (await readTrustStore(trustStore, trustStorePassword))),
    ...(keyStore && (await readKeyStore(keyStore, keyStorePassword, keyPassword))),
  };
}

function withoutCredentials(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//');
}

function reasonIn(answer: string): string | undefined {
  try {
    const { message, title } = JSON.parse(answer) as Record<string, string | undefined>;
    return (message ?? title)?.slice(0, LONGEST_REASON).replace(/\.$/, '');
  } catch {
    return undefined;
  }
}
