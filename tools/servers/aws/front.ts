// What AWS does and its emulators do not: check keys and limits, throttle, and fail in part.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { tempDir } from '../../support/cleanup.js';
import { freePort, LOOPBACK } from '../../support/ports.js';
import type { Batch, Problem, Protocol } from './protocols.js';

export const REGION = 'eu-west-1';
/** The access key is all that is checked. Any but these two is unknown. */
const [FULL_ACCESS, WRITE_ONLY] = ['FULLACCESS', 'WRITEONLY'];

interface Fault extends Problem {
  /** `entries` by default. With `replies`, the request is stored and its connection dropped. */
  hits?: 'entries' | 'requests' | 'replies';
  /** Strikes every nth, */
  every?: number;
  /** this many times in all, */
  times?: number;
  /** of those that hold this text. */
  containing?: string;
}

interface Reply {
  status: number;
  body: string;
}

class Target {
  requests = 0;
  refused = 0;
  stored = 0;
  fault: Fault | undefined;
  private candidates = 0;

  strikes(kind: Fault['hits'], entries: Batch['entries']): boolean {
    if (!this.fault) return false;
    const { hits = 'entries', every = 1, times = Infinity, containing = '' } = this.fault;
    if (hits !== kind || !entries.some((entry) => entry.text.includes(containing))) return false;
    if (++this.candidates % every !== 0 || this.refused >= times) return false;
    this.refused++;
    return true;
  }
}

/**
 * Gives this process and its children the profiles `default`, `write-only` and `wrong`, and no
 * other credentials.
 */
export function useDummyCredentials(secret = 'dummy'): void {
  const file = path.join(tempDir('aws'), 'credentials');
  const profiles = Object.entries({ default: FULL_ACCESS, 'write-only': WRITE_ONLY, wrong: 'NO' });
  const sections = profiles.map(
    ([name, key]) => `[${name}]\naws_access_key_id=${key}\naws_secret_access_key=${secret}\n`,
  );
  fs.writeFileSync(file, sections.join(''));
  for (const name of Object.keys(process.env))
    if (name.startsWith('AWS_')) delete process.env[name];
  Object.assign(process.env, {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SHARED_CREDENTIALS_FILE: file,
    AWS_CONFIG_FILE: `${file}.none`,
  });
}

export function adminConfig(port: number) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const credentials = { accessKeyId: FULL_ACCESS, secretAccessKey: 'dummy' };
  return { region: REGION, endpoint: `http://${LOOPBACK}:${port}`, credentials };
}

/** `amend` may change the emulator's reply to any call but a batch. */
export async function startFront(
  protocol: Protocol,
  emulatorPort: number,
  amend = (body: string) => body,
) {
  const port = await freePort();
  const targets = new Map<string, Target>();
  const target = (name: string) => targets.get(name) ?? targets.set(name, new Target()).get(name)!;
  const refusal = (problem: Problem): Reply => ({ status: 400, body: protocol.error(problem) });

  // One at a time, since neither emulator is safe otherwise.
  let previous: Promise<unknown> = Promise.resolve();
  function forward({ headers }: http.IncomingMessage, body: string): Promise<Reply> {
    const reply = previous.then(async () => {
      const request = http.request({
        host: LOOPBACK,
        port: emulatorPort,
        method: 'POST',
        agent: false,
        headers: { ...headers, 'content-length': Buffer.byteLength(body) },
      });
      const [response] = (await once(request.end(body), 'response')) as [http.IncomingMessage];
      return { status: response.statusCode!, body: await text(response) };
    });
    previous = reply.catch(() => {});
    return reply;
  }

  async function store(request: http.IncomingMessage, batch: Batch): Promise<Reply> {
    const state = target(batch.target);
    state.requests++;
    if (batch.problem) return refusal(batch.problem);
    if (state.strikes('requests', batch.entries)) return refusal(state.fault!);
    const failed = new Map<number, Problem>();
    const kept = batch.entries.flatMap((entry, at) => {
      const problem = entry.problem ?? (state.strikes('entries', [entry]) && state.fault);
      if (problem) failed.set(at, problem);
      return problem ? [] : at;
    });
    const answer = kept.length > 0 ? await forward(request, batch.request(kept)) : undefined;
    if (answer && answer.status !== 200) return answer;
    state.stored += kept.length;
    if (state.strikes('replies', batch.entries)) request.socket.destroy();
    return { status: 200, body: batch.reply(answer?.body, failed) };
  }

  async function respond(request: http.IncomingMessage): Promise<Reply> {
    const body = await text(request);
    const key = /Credential=(\w+)/.exec(request.headers.authorization ?? '')?.[1];
    if (key !== FULL_ACCESS && key !== WRITE_ONLY) {
      return refusal({ code: protocol.codes.unknownKey });
    }
    const batch = protocol.batch(String(request.headers['x-amz-target']), body);
    if (batch) return store(request, batch);
    if (key === WRITE_ONLY) return refusal({ code: protocol.codes.denied });
    const reply = await forward(request, body);
    return { ...reply, body: amend(reply.body) };
  }

  const server = http.createServer({ keepAliveTimeout: 0 }, (request, response) => {
    respond(request).then(
      ({ status, body }) =>
        response.writeHead(status, { 'content-type': protocol.contentType }).end(body),
      () => response.destroy(),
    );
  });
  const listen = () => once(server.listen(port, LOOPBACK), 'listening');
  function close(): Promise<unknown> {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    return closed;
  }
  await listen();

  return {
    port,
    endpoint: `http://${LOOPBACK}:${port}`,
    fail: (name: string, fault: Fault) => void (target(name).fault = fault),
    counts: (name: string): Pick<Target, 'requests' | 'refused' | 'stored'> => target(name),
    /** Drops the listener and every request. The data stays, since the emulators have only memory. */
    crash: () => close().then(listen),
    close,
  };
}
