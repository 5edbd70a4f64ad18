import { once } from 'node:events';
import http from 'node:http';
import { freePort, LOOPBACK } from '../../tools/support/ports.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.http.';
const COUNT_HEADER = 'x-tailrace-count';

export default {
  client: 'node:http',
  records: 50_000,
  async start() {
    const counts = new Map<string | undefined, number>();
    const server = http.createServer((request, response) => {
      request.resume().on('end', () => {
        const count = Number(request.headers[COUNT_HEADER] ?? 1);
        counts.set(request.url, (counts.get(request.url) ?? 0) + count);
        response.writeHead(204).end();
      });
    });
    const port = await freePort();
    await once(server.listen(port, LOOPBACK), 'listening');
    return {
      prepare: async (topic) => ({ [`${PREFIX}url`]: `http://${LOOPBACK}:${port}/${topic}` }),
      count: async (topic) => counts.get(`/${topic}`) ?? 0,
      stop: async () => server.close().closeAllConnections(),
    };
  },
  async connect(properties, _topic, messages) {
    const option = (key: string) => properties[PREFIX + key];
    const url = new URL(String(option('url')));
    const agent = new http.Agent({ keepAlive: true });
    const requests =
      option('batch.enabled') === 'true'
        ? chunks(messages, Number(option('batch.max-size') ?? 200)).map((batch) => ({
            headers: { [COUNT_HEADER]: batch.length },
            body: Buffer.from(`[${batch.map(({ value }) => value).join()}]`),
          }))
        : messages.map(({ value }) => ({ headers: {}, body: value }));
    return () =>
      sendAll(requests, Number(option('concurrency') ?? 1), async ({ headers, body }) => {
        const request = http.request(url, { method: 'POST', agent, headers }).end(body);
        const [response] = (await once(request, 'response')) as [http.IncomingMessage];
        await once(response.resume(), 'end');
      });
  },
} satisfies SinkBench;
