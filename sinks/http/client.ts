import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';

/** Below the five seconds after which many servers close an idle connection under a request. */
const IDLE_MS = 4000;
/** Enough for any token. The rest of a reply is read and dropped. */
const LONGEST_BODY_KEPT = 64 << 10;

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** Posts to one URL over connections that it keeps. It follows no redirect. */
export class Endpoint {
  /** The path and query may hold secrets, so messages show only this. */
  readonly origin: string;
  private readonly target: http.RequestOptions;
  private readonly protocol: typeof http | typeof https;
  private readonly agent: http.Agent;
  private probe: net.Socket | undefined;

  constructor(
    address: string,
    private readonly timeoutMs: number,
  ) {
    const url = new URL(address);
    this.origin = url.origin;
    this.protocol = url.protocol === 'https:' ? https : http;
    this.agent = new this.protocol.Agent({
      keepAlive: true,
      timeout: IDLE_MS,
      maxFreeSockets: Infinity,
    });
    const { hostname, port, path, auth } = urlToHttpOptions(url);
    this.target = { hostname, port, path, auth, method: 'POST', agent: this.agent };
  }

  /** Proves that something listens there, with a certificate that is trusted. */
  async reach(): Promise<void> {
    const isSecure = this.protocol === https;
    const host = this.target.hostname!;
    const address = { host, port: Number(this.target.port ?? (isSecure ? 443 : 80)) };
    const socket = isSecure
      ? tls.connect({ ...address, servername: net.isIP(host) ? undefined : host })
      : net.connect(address);
    this.probe = socket;
    socket.setTimeout(this.timeoutMs, () => socket.destroy(this.silence()));
    await once(socket, isSecure ? 'secureConnect' : 'connect').finally(() => socket.destroy());
  }

  post(headers: OutgoingHttpHeaders, body: Buffer): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        clearTimeout(timer);
        reject(error);
      };
      const request = this.protocol.request({ ...this.target, headers }, (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on('data', (chunk: Buffer) => {
          if ((size += chunk.length) <= LONGEST_BODY_KEPT) chunks.push(chunk);
        });
        response.on('error', fail).on('end', () => {
          clearTimeout(timer);
          const { statusCode, headers } = response;
          resolve({ status: statusCode!, headers, body: Buffer.concat(chunks) });
        });
      });
      const timer = setTimeout(() => request.destroy(this.silence()), this.timeoutMs);
      request.on('error', fail).end(body);
    });
  }

  close(): void {
    this.probe?.destroy(new Error('closed'));
    this.agent.destroy();
  }

  private silence(): Error {
    return new Error(`${this.origin} did not answer within ${this.timeoutMs} ms`);
  }
}
