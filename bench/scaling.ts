// Tailrace alone on one job, and then with ten times its rows, tables, columns or partitions.
import type { KafkaCluster } from '../tools/servers/kafka.js';
import { loadBacklog, type Measurement } from './backlog.js';
import type { BenchOptions } from './options.js';
import { tailrace } from './products.js';
import { formatReport } from './report.js';
import { readWorkload, type Workload } from './workload.js';

const BASE = { rows: 200_000, tables: 500, columns: 8, partitions: 10 };
const ROWS_PER_TRANSACTION = 40;

const COLUMN_KINDS = [
  ['INT', 'n * 7919'],
  ['VARCHAR(40)', 'CONCAT("item ", n)'],
  ['DECIMAL(12, 2)', 'n / 3'],
  ['DATETIME', 'NOW()'],
] as const;

export async function compareScales(kafka: KafkaCluster, options: BenchOptions): Promise<void> {
  const sizes = Object.entries(BASE).map(
    ([name, size]) => [`${size * 10} ${name}`, { ...BASE, [name]: size * 10 }] as const,
  );
  const product = tailrace();
  const rounds = new Map<string, Measurement[]>();
  for (const [name, size] of [['base', BASE] as const, ...sizes]) {
    const backlog = await loadBacklog(workloadOf(size), [product], kafka, options.set ?? {});
    await backlog.drain(product);
    const runs: Measurement[] = [];
    while (runs.length < options.rounds) runs.push(await backlog.drain(product));
    rounds.set(name, runs);
    await backlog.stop();
  }
  console.log(`\nbase: ${JSON.stringify(BASE)}\n${formatReport(rounds)}`);
}

/** Like `tables`, from which it takes the routing into one topic. */
function workloadOf({ rows, tables, columns, partitions }: typeof BASE): Workload {
  const kinds = Array.from({ length: columns }, (_, at) => COLUMN_KINDS[at % COLUMN_KINDS.length]!);
  const definitions = kinds.map(([type], at) => `c${at} ${type}`).join();
  const eachTable = (statement: string) => `CALL each_table('${statement}');`;
  const insert = `INSERT INTO tenant#
    WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${ROWS_PER_TRANSACTION})
    SELECT NULL, ${kinds.map(([, value]) => value).join()} FROM s`;
  return {
    ...readWorkload('tables'),
    records: rows,
    partitions,
    setUp: `CREATE PROCEDURE each_table(statement TEXT) BEGIN
        DECLARE i INT DEFAULT 0;
        WHILE i < ${tables} DO
          SET @statement = REPLACE(statement, '#', i), i = i + 1;
          PREPARE prepared FROM @statement;
          EXECUTE prepared;
        END WHILE;
      END;
      ${eachTable(`CREATE TABLE tenant# (id INT AUTO_INCREMENT PRIMARY KEY, ${definitions})`)}`,
    stream: eachTable(insert).repeat(rows / tables / ROWS_PER_TRANSACTION),
  };
}
