// The image's HEALTHCHECK. It reads the properties, since they may move the listener. It asks for
// liveness because an orchestrator restarts what is unhealthy, which mends no outage of a sink.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { loadSettings } from '../config/load.js';
import { messageOf } from '../errors.js';
import { readHttpOptions } from '../monitor/http/options.js';

const LOOPBACK_OF: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

try {
  const settings = loadSettings({ cwd: process.cwd(), env: process.env, file: process.argv[2] });
  const { host, port } = readHttpOptions(settings);
  if (!port) throw new Error('The health check needs a quarkus.http.port from 1 to 65535.');
  const address = host.replace(/[[\]]/g, '');
  const request = get({ host: LOOPBACK_OF[address] ?? address, port, path: '/q/health/live' });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  console.log(await text(response));
  process.exitCode = response.statusCode === 200 ? 0 : 1;
} catch (error) {
  console.log(messageOf(error));
  process.exitCode = 1;
}
