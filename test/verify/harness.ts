import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { Deployment, failureOf, series } from '../e2e/harness.js';

export const [EQUAL, NOT_VERIFIED, DIFFERS] = [0, 1, 2];

export const ITEMS = `CREATE TABLE items (id INT PRIMARY KEY, note VARCHAR(40) NOT NULL);
  INSERT INTO items SELECT n, CONCAT('private ', n) FROM ${series(1, 20)};`;

let pipelines = 0;

/** A deployment with a prefix of its own, so that its topics and target tables are new. */
export class Audited extends Deployment {
  constructor(mysql, properties) {
    const prefix = `v${++pipelines}`;
    super(mysql, { 'topic.prefix': prefix, 'offset.flush.interval.ms': 20, ...properties });
    this.prefix = prefix;
  }

  /** Runs the command to its end. `text` is its report, with runs of spaces made one. */
  async verify(args = [], properties = {}) {
    const command = this.start(properties, { args: ['verify', ...args] });
    await command.exited;
    const text = command.lines.map((line) => line.replace(/ +/g, ' ').trim()).join('\n');
    const error = failureOf(command);
    return { code: command.exitCode, text, log: command.stderr, ...(error && { error }) };
  }

  /** The properties of a transform of the user's own, whose `apply` has this body. */
  transform(body) {
    const file = path.join(this.dir, `transform-${++pipelines}.mjs`);
    fs.writeFileSync(
      file,
      `import fs from 'node:fs';
       export default (_, { plainKey, plainValue, withValue }) => ({ async apply(record) { ${body} } });`,
    );
    return { 'debezium.transforms': 'own', 'debezium.transforms.own.type': file };
  }
}

/** Runs `statement(n)` for n = 1, 2, … until the returned function is called. */
export async function keepWriting(mysql, statement) {
  const connection = await mysql.connect('shop');
  const state = { isStopped: false };
  const writing = (async () => {
    for (let n = 1; !state.isStopped; n++) {
      await connection.query(statement(n));
      // Still many writes in each step of a comparison, without taking a core from it.
      await sleep(1);
    }
  })().finally(() => connection.destroy());
  const stop = () => {
    state.isStopped = true;
    return writing;
  };
  onTestFinished(stop);
  return stop;
}

export const unwrap = (options = {}) => ({
  'debezium.transforms': 'unwrap',
  'debezium.transforms.unwrap.type': 'ExtractNewRecordState',
  ...Object.fromEntries(
    Object.entries(options).map(([key, value]) => [`debezium.transforms.unwrap.${key}`, value]),
  ),
});
