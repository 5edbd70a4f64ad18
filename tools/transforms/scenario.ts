// Runs every case through one gateway, and puts its output in a form that can be compared.
import { captureProperties, type Gateway, type PrintedRecord } from '../gateway.js';
import { startMysql } from '../servers/mysql.js';
import { projectPath } from '../support/project.js';
import type { Properties } from '../support/properties.js';
import { CASES, type CaseStep } from './cases.js';
import { TABLES } from './tables.js';

export const RECORDING = projectPath('test/transforms/debezium-output.jsonl');

const KAFKA = 'org.apache.kafka.connect.transforms.';
const CASE_HEADER = 'case.';
/** What depends on the clock, or on the server's log. */
const VOLATILE = /(?:^|_)(?:ts_[mun]s|gtid|file|pos|thread|server_id)$/;

/** A header marks each case's records, and its steps run only on those. */
function transformProperties(): Properties {
  const transforms = new Map<string, CaseStep>();
  const predicates = new Map<string, CaseStep>([
    ['unwanted', [`${KAFKA}predicates.TopicNameMatches`, { pattern: 'unwanted' }]],
    ['dead', [`${KAFKA}predicates.RecordIsTombstone`]],
  ]);
  for (const [index, [name, [, ...steps]]] of Object.entries(CASES).entries()) {
    const header = CASE_HEADER + name;
    predicates.set(`t${index}`, [
      `${KAFKA}predicates.TopicNameMatches`,
      { pattern: `.*\\.${name}` },
    ]);
    predicates.set(`h${index}`, [`${KAFKA}predicates.HasHeaderKey`, { name: header }]);
    const mark = { header, 'value.literal': 'x', predicate: `t${index}` };
    transforms.set(`m${index}`, [`${KAFKA}InsertHeader`, mark]);
    steps.forEach(([type, options], at) =>
      transforms.set(`c${index}s${at}`, [type, { predicate: `h${index}`, ...options }]),
    );
  }
  return {
    ...listed('debezium.transforms', transforms),
    ...listed('debezium.predicates', predicates),
  };
}

function listed(list: string, steps: ReadonlyMap<string, CaseStep>): Properties {
  const properties: Properties = { [list]: [...steps.keys()].join() };
  for (const [alias, [type, options]] of steps) {
    for (const [key, value] of Object.entries({ type, ...options })) {
      properties[`${list}.${alias}.${key}`] = value;
    }
  }
  return properties;
}

export type Output = Record<string, unknown[]>;

export async function runCases(
  start: (properties: Properties) => Gateway | Promise<Gateway>,
): Promise<Output> {
  const mysql = await startMysql();
  let gateway: Gateway | undefined;
  try {
    await mysql.sql('CREATE DATABASE shop; CREATE TABLE shop.mark (id INT PRIMARY KEY)');
    await mysql.sql('INSERT INTO mark VALUES (1)', 'shop');
    const running = (gateway = await start({
      ...captureProperties(mysql),
      'debezium.format.schemas.enable': true,
      // Tailrace's defaults, where Debezium's are others.
      'debezium.format.key.replace.null.with.default': false,
      'debezium.format.value.replace.null.with.default': false,
      'debezium.source.extended.headers.enabled': false,
      ...transformProperties(),
    }));
    const marks = () => running.lines.filter((line) => line.startsWith('{"topic":"t.shop.mark"'));
    await running.until('the snapshot', () => marks().length === 1, { timeoutMs: 300_000 });
    const changes = Object.entries(CASES).map(([name, [table]]) =>
      TABLES[table].replaceAll('@', `\`${name}\``),
    );
    await mysql.sql(`${changes.join('\n')} INSERT INTO mark VALUES (2)`, 'shop');
    await running.until('the last change', () => marks().length === 2, { timeoutMs: 300_000 });
    return byCase(running.lines);
  } finally {
    await gateway?.kill();
    await mysql.stop();
  }
}

function byCase(lines: readonly string[]): Output {
  const output: Output = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
  for (const line of lines) {
    const record = JSON.parse(line, comparable) as PrintedRecord;
    const mark = Object.keys(record.headers).find((name) => name.startsWith(CASE_HEADER));
    if (mark === undefined) continue;
    delete record.headers[mark];
    output[mark.slice(CASE_HEADER.length)]!.push(record);
  }
  return output;
}

function comparable(key: string, value: unknown): unknown {
  // Debezium leaves this to the schema's default, which it has been told not to use.
  if (/^(?:source_)?snapshot$/.test(key)) return value ?? 'false';
  return VOLATILE.test(key) && value !== null ? typeof value : value;
}
