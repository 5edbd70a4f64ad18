// The client of the local socket, for commands that talk to a running gateway.
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { GatewayBusy } from '../engine/signals/progress.js';
import { FatalError, messageOf } from '../errors.js';
import {
  findSockets,
  type GatewayRole,
  isDead,
  type PipelineIdentity,
  ROLE_PATH,
} from '../monitor/http/local-socket.js';

const ROLE_TIMEOUT_MS = 10_000;

/** Both calls give the parsed JSON, if any. A refusal or a lost gateway is a FatalError. */
export interface RunningGateway extends GatewayRole {
  get<T>(path: string): Promise<T>;
  /** A standby refuses it. */
  post<T>(path: string, content: unknown): Promise<T>;
}

/** The part of a `Gateway` that says which pipeline is meant. */
interface Configured {
  readonly pipeline: string;
  readonly store: { readonly location: string };
}

export function identityOf({ pipeline, store: { location } }: Configured): PipelineIdentity {
  // Memory is no place that tells two deployments apart.
  const stateLocation = location === 'memory' ? `memory, run from ${process.cwd()}` : location;
  return { pipeline, stateLocation };
}

/** The leader if it runs on this machine, or else a standby. */
export async function reachGateway(configured: Configured): Promise<RunningGateway> {
  const running = await findRunningGateway(configured);
  if (running) return running;
  const { pipeline, stateLocation } = identityOf(configured);
  throw new FatalError(
    `No gateway is running here for ${pipeline}, whose state is in ${stateLocation}.`,
    'Start it with `tailrace run`. If it runs, give this command the same user, working ' +
      'directory, properties and TMPDIR, inside its container if it has one.',
  );
}

/** As `reachGateway`, but undefined if none runs. */
async function findRunningGateway(configured: Configured): Promise<RunningGateway | undefined> {
  const sockets = await findSockets(identityOf(configured));
  const answers = await Promise.allSettled(sockets.map(greet));
  const running = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
  const leaders = running.filter(({ isLeader }) => isLeader);
  if (leaders.length > 1) {
    throw new FatalError(
      `The processes ${leaders.map(({ pid }) => pid).join(' and ')} both run this pipeline.`,
      'Stop one, or give each a topic.prefix of its own.',
    );
  }
  const silent = answers.find(
    (answer) => answer.status === 'rejected' && !isDead((answer.reason as Error).cause ?? {}),
  );
  if (running.length === 0 && silent?.status === 'rejected') throw silent.reason;
  return leaders[0] ?? running[0];
}

async function greet(socketPath: string): Promise<RunningGateway> {
  return {
    ...(await call<GatewayRole>(socketPath, ROLE_PATH, { timeoutMs: ROLE_TIMEOUT_MS })),
    get: (path) => call(socketPath, path, {}),
    post: (path, content) => call(socketPath, path, { body: JSON.stringify(content) }),
  };
}

async function call<T>(
  socketPath: string,
  path: string,
  { body, timeoutMs }: { body?: string; timeoutMs?: number },
): Promise<T> {
  const method = body === undefined ? 'GET' : 'POST';
  const signal = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
  let status: number;
  let answer: string;
  let isBusy: boolean;
  try {
    const sent = request({ socketPath, path, method, signal, agent: false });
    // The listener below is gone once the answer begins, and a write can still fail then.
    sent.on('error', () => {}).end(body);
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    [status, answer] = [response.statusCode!, await text(response)];
    isBusy = 'retry-after' in response.headers;
  } catch (cause) {
    const reason = signal?.aborted ? 'it is frozen or overloaded' : messageOf(cause);
    throw new FatalError(`The gateway did not answer: ${reason}.`, 'See its log.', { cause });
  }
  const content = (answer === '' ? undefined : JSON.parse(answer)) as T;
  if (status < 300) return content;
  const { error = `The gateway answered ${status}.` } = (content ?? {}) as { error?: string };
  throw isBusy ? new GatewayBusy(error) : new FatalError(error);
}
