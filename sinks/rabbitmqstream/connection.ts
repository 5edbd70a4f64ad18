import { FatalError, messageOf } from '../../src/index.js';
import { within } from '../common/within.js';
import { type Login, OK, ProtocolClient, type Request, type Response } from './client-internals.js';
import { PREFIX } from './options.js';

const PUBLISH_CONFIRM = 0x03;
const PUBLISH_ERROR = 0x04;
const METADATA_UPDATE = 0x10;
const CLOSE = 0x16;
const HEARTBEAT_FRAME = Buffer.from([0, 0, 0, 4, 0, 0x17, 0, 1]);
/** No answer to a publisher comes near this, but another protocol's first bytes do. */
const LARGEST_ANSWER = 1 << 26;

const LOGIN_REFUSALS: Readonly<Record<number, [problem: string, keys: string]>> = {
  0x08: ['the user name or password', 'username and password'],
  0x0b: ['a user that may only connect from localhost', 'username'],
  0x0c: ['access to the virtual host', "virtualHost and the user's permissions"],
};

export interface ConnectionListener {
  confirmed(publishingId: number): void;
  /** Called once. Nothing is confirmed after it. */
  failed(error: Error): void;
}

/** One connection to a broker. Any trouble ends it: what was unconfirmed is sent on another. */
export class StreamConnection {
  private readonly client: ProtocolClient;
  private readonly requests = new Set<(error: Error) => void>();
  private unread: Buffer = Buffer.alloc(0);
  private heartbeats: NodeJS.Timeout | undefined;
  private failure: Error | undefined;

  constructor(
    login: Login,
    private readonly timeoutMs: number,
    private readonly listener: ConnectionListener,
  ) {
    this.client = new ProtocolClient(login);
    this.client.socket
      .setNoDelay()
      .on('data', (chunk: Buffer) => this.read(chunk))
      .on('error', (error) => this.end(error))
      .on('close', () => this.end(new Error('the broker closed the connection')));
  }

  get frameMax(): number {
    return this.client.frameMax || Infinity;
  }

  async open(): Promise<void> {
    const { code, heartbeat } = await this.answer(this.client.logIn());
    const refusal = LOGIN_REFUSALS[code];
    if (refusal) {
      throw new FatalError(`RabbitMQ refused ${refusal[0]}.`, `Check ${PREFIX}${refusal[1]}.`);
    }
    if (code !== OK) throw new Error(`the login failed with code ${code}`);
    if (heartbeat && !this.failure) {
      this.heartbeats = setInterval(() => this.write(HEARTBEAT_FRAME), heartbeat * 500).unref();
    }
  }

  request(...request: Request): Promise<Response> {
    return this.answer(this.client.request(...request));
  }

  /** The bytes must stay as they are until confirmed, or until the connection ends. */
  write(frames: Buffer): void {
    if (!this.failure) this.client.socket.write(frames);
  }

  end(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    clearInterval(this.heartbeats);
    this.client.socket.destroy();
    for (const reject of this.requests) reject(error);
    this.listener.failed(error);
  }

  private answer<T>(pending: Promise<T>): Promise<T> {
    const answered = new Promise<T>((resolve, reject) => {
      if (this.failure) reject(this.failure);
      this.requests.add(reject);
      void pending
        .then(resolve, (error: Error) => this.end(this.client.socket.errored ?? error))
        .finally(() => this.requests.delete(reject));
    });
    return within(this.timeoutMs, `no answer within ${this.timeoutMs} ms`, answered);
  }

  private read(chunk: Buffer): void {
    let bytes = this.unread.length === 0 ? chunk : Buffer.concat([this.unread, chunk]);
    try {
      while (bytes.length >= 4) {
        const size = 4 + bytes.readUInt32BE(0);
        if (size > LARGEST_ANSWER) throw new Error('the port speaks another protocol, or TLS');
        if (size > bytes.length) break;
        this.handle(bytes.subarray(0, size));
        bytes = bytes.subarray(size);
      }
      this.unread = bytes;
    } catch (error) {
      this.end(new Error(messageOf(error)));
    }
  }

  private handle(frame: Buffer): void {
    switch (frame.readUInt16BE(4)) {
      case PUBLISH_CONFIRM:
        for (let at = 13; at < frame.length; at += 8) {
          this.listener.confirmed(frame.readUInt32BE(at) * 2 ** 32 + frame.readUInt32BE(at + 4));
        }
        return;
      case PUBLISH_ERROR:
        throw new Error(`the broker refused a record with code ${frame.readUInt16BE(21)}`);
      case METADATA_UPDATE:
        throw new Error(`stream ${frame.toString('utf8', 12)} was moved or deleted`);
      case CLOSE:
        throw new Error(`the broker closed the connection: ${frame.toString('utf8', 16)}`);
      default:
        this.client.receive(frame);
    }
  }
}
