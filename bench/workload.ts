import fs from 'node:fs';
import path from 'node:path';
import type { MysqlOptions, MysqlVersion } from '../tools/servers/mysql.js';
import { projectPath } from '../tools/support/project.js';
import type { Properties } from '../tools/support/properties.js';

const FOLDER = projectPath('bench/workloads');

export interface Workload {
  name: string;
  description: string;
  /** How many records must reach Kafka, tombstones included. */
  records: number;
  /** Rows that are read but not captured. The rate counts them too. */
  skipped: number;
  server: MysqlOptions;
  /** To both the database and the broker. */
  usesTls: boolean;
  properties: Properties;
  /** Empty if each table has its own. */
  topics: string[];
  /** Of each topic. */
  partitions?: number;
  setUp: string;
  /** Statements that make the backlog. Without any, the snapshot of `setUp` is what is timed. */
  stream: string;
}

export function workloadNames(): string[] {
  const files = fs.readdirSync(FOLDER).filter((file) => file.endsWith('.sql'));
  return files.map((file) => path.basename(file, '.sql'));
}

/** Reads a workload by its name in bench/workloads, or by the path of any `.sql` file. */
export function readWorkload(nameOrFile: string): Workload {
  const file = nameOrFile.endsWith('.sql') ? nameOrFile : path.join(FOLDER, `${nameOrFile}.sql`);
  if (!fs.existsSync(file)) {
    const known = workloadNames().join(', ');
    throw new Error(`There is no workload ${nameOrFile}. Name a .sql file or one of: ${known}.`);
  }
  const [setUp = '', stream = ''] = fs
    .readFileSync(file, 'utf8')
    .trim()
    .split(/^-- stream\s*$/m);
  const header = /^-- ([1-9][\d,]*) records:?(.*)/.exec(setUp);
  if (!header) throw new Error(`${file} must start with a line like "-- 1000 records: inserts".`);
  const directives = (name: string): string[] =>
    [...setUp.matchAll(new RegExp(`^-- ${name}: (.*\\S)`, 'gm'))].map((match) => match[1]!);
  const [version, ...args] = directives('server').flatMap((line) => line.split(/ +/));
  const [model] = directives('statements').map(readWorkload);
  return {
    skipped: Number(directives('skipped')[0] ?? 0),
    server: { version: version as MysqlVersion | undefined, args },
    properties: Object.fromEntries(directives('set').map((line) => line.split(/=(.*)/, 2))),
    usesTls: directives('tls').includes('on'),
    topics: directives('topic'),
    name: path.basename(file, '.sql'),
    description: header[2]!.trim(),
    records: Number(header[1]!.replaceAll(',', '')),
    setUp: model?.setUp ?? setUp,
    stream: model?.stream ?? stream.trim(),
  };
}
