import { cannot, describeConformance, WRONG_SECRET } from '../conformance/suite.js';
import { startMysqlTarget, startPostgresqlTarget } from './targets.js';

for (const [variant, startTarget] of Object.entries({
  PostgreSQL: startPostgresqlTarget,
  MySQL: startMysqlTarget,
})) {
  let target;
  let proxied;
  describeConformance({
    sink: 'jdbc',
    variant,
    async start(proxyPort) {
      proxied = proxyPort;
      target = await startTarget();
      return target.port;
    },
    stop: () => target.stop(),
    prepare: () => ({
      ...target.properties(proxied),
      'debezium.sink.jdbc.flush.failure.retries.wait.ms': 100,
    }),
    async read(topic) {
      const rows = await target
        .sql(`SELECT id, n FROM ${topic.replaceAll('.', '_')}`)
        .catch((error) => {
          if (/does(n't| not) exist/.test(error.message)) return [];
          throw error;
        });
      return rows.map(({ id, n }) => ({
        value: JSON.stringify({ after: { id: Number(id), n: Number(n) } }),
      }));
    },
    keepsLatestOnly: true,
    encodes: cannot('it writes columns'),
    binary: cannot('it uses no format'),
    crash: () => target.crash(),
    refusePart: cannot('a batch is one transaction'),
    oversizeBytes: cannot('a value that does not fit is tested in copy.test.ts'),
    wrongCredentials: () => ({ 'debezium.sink.jdbc.connection.password': WRONG_SECRET }),
  });
}
