import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { until } from '../../../tools/support/until.js';
import { Deployment, failureOf, purgeBinlog } from '../../e2e/harness.js';

export class Operator extends Deployment {
  /** Runs `tailrace position …` to its end. */
  async command(...args) {
    const gateway = await this.attempt({}, { args: ['position', ...args] });
    return { code: gateway.exitCode, output: gateway.lines.join('\n'), gateway };
  }

  /** The output of a command that must succeed. */
  async say(...args) {
    const { code, output, gateway } = await this.command(...args);
    if (code !== 0) throw gateway.failure(`Exited with code ${code}`);
    return output;
  }

  set(...args) {
    return this.say('set', '--yes', ...args);
  }

  /** The error of a move that must fail and leave the state as it was. */
  async refuse(...args) {
    const before = this.state();
    const { code, gateway } = await this.command('set', ...args);
    assert.equal(code, 1);
    assert.deepEqual(this.state(), before);
    return failureOf(gateway);
  }

  async rows() {
    return rowsOf(await this.catchUp());
  }

  /** The text of each of its state files. */
  state(part = '.json') {
    return fs
      .readdirSync(this.dir)
      .filter((name) => name.includes(part))
      .map((name) => fs.readFileSync(path.join(this.dir, name), 'utf8'));
  }

  /** The files of its past schemas. */
  get pastFiles() {
    const { past = [] } = JSON.parse(this.state('tailrace-t.schemas-')[0]).data.schemas;
    return past.map(({ start }) => start.file);
  }
}

const rowsOf = (records) => records.map(({ value }) => value.after);

/** The end of the binlog, as an operator would type it. */
export async function here(mysql) {
  const isMariaDb = mysql.version.startsWith('mariadb');
  const [status] = await mysql.sql(`SHOW ${isMariaDb ? 'MASTER' : 'BINARY LOG'} STATUS`);
  const [{ gtids }] = await mysql.sql(
    `SELECT @@GLOBAL.${isMariaDb ? 'gtid_binlog_pos' : 'gtid_executed'} AS gtids`,
  );
  return {
    file: status.File,
    offset: Number(status.Position),
    at: `${status.File}:${status.Position}`,
    gtids,
  };
}

export async function forgetBinlog(mysql) {
  await mysql.sql('FLUSH BINARY LOGS');
  await purgeBinlog(mysql);
}

/** Waits for the server's next whole second, and returns it as a time with a zone. */
export async function nextSecond(mysql) {
  const now = async () => Number((await mysql.sql('SELECT UNIX_TIMESTAMP() AS now'))[0].now);
  const second = (await now()) + 1;
  await until('the next second', async () => (await now()) >= second);
  return new Date((second + 2 * 3600) * 1000)
    .toISOString()
    .replace('T', ' ')
    .replace('.000Z', ' +02:00');
}
