import { LOOPBACK } from '../../../tools/support/ports.js';
import { describeConformance, SKIPPED, WRONG_SECRET } from '../conformance/suite.js';
import { startReceiver } from './receiver.js';

const TOKEN = 'http-secret-1';
const LARGEST_BODY = 100_000;

function driver(variant, batches, concurrency) {
  let receiver;
  let proxied;
  let overloaded;

  function answer({ url, headers, body }) {
    if (headers.authorization !== `Bearer ${TOKEN}`) return 401;
    if (body.length > LARGEST_BODY) return 413;
    if (url !== overloaded?.url || ++overloaded.requests % 2 || overloaded.refused === 6)
      return 204;
    overloaded.refused++;
    return 503;
  }

  return {
    sink: 'http',
    variant,
    async start(proxyPort) {
      proxied = `http://${LOOPBACK}:${proxyPort}`;
      receiver = await startReceiver(answer);
      return receiver.port;
    },
    stop: () => receiver.stop(),
    prepare: (topic) => ({
      'debezium.sink.http.url': `${proxied}/${topic}`,
      'debezium.sink.http.authentication.bearer.token': TOKEN,
      'debezium.sink.http.batch.enabled': batches,
      'debezium.sink.http.batch.max-size': 30,
      'debezium.sink.http.concurrency': concurrency,
    }),
    read: (topic) =>
      receiver.accepted
        .filter(({ url }) => url === `/${topic}`)
        .flatMap(({ headers, body }) =>
          batches
            ? JSON.parse(body).map((value) => ({ headers, value: JSON.stringify(value) }))
            : { headers, value: body },
        ),
    encodes: {
      key: undefined,
      nullKey: undefined,
      tombstone: SKIPPED,
      headers: { 'x-debezium-trace': btoa('"abc"') },
    },
    binary: batches ? 'refused' : 'carried',
    async crash() {
      await receiver.stop();
      await receiver.start();
    },
    refusePart(topic) {
      overloaded = { url: `/${topic}`, requests: 0, refused: 0 };
      return () => overloaded.refused;
    },
    oversizeBytes: LARGEST_BODY,
    wrongCredentials: () => ({ 'debezium.sink.http.authentication.bearer.token': WRONG_SECRET }),
  };
}

describeConformance(driver('single records, four at a time', false, 4));
describeConformance(driver('batches', true, 1));
