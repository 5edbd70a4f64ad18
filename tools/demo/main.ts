import fs from 'node:fs';
import path from 'node:path';
import { styleText } from 'node:util';
import { captureProperties, startGateway } from '../gateway.js';
import { findConda } from '../install/conda.js';
import { installMysqlClient } from '../servers/mysql-install.js';
import { type MysqlServer, startMysql } from '../servers/mysql.js';
import { tempDir } from '../support/cleanup.js';
import { LOOPBACK } from '../support/ports.js';
import { projectPath } from '../support/project.js';
import { runScript } from '../support/script.js';
import { describeChange } from './describe-change.js';
import { keepShopping } from './shoppers.js';

const CHANGES_BETWEEN_REMINDERS = 20;

await runScript(demo, { interruptedExitCode: 0 });

async function demo(): Promise<void> {
  const version = findConda() ? '8.4' : 'mariadb';
  console.log(
    version === 'mariadb'
      ? 'Starting a throwaway MariaDB (MySQL needs micromamba, mamba or conda on the PATH)...'
      : `Starting a throwaway MySQL ${version}...`,
  );
  const mysql = await startMysql({ version });
  await mysql.sql(fs.readFileSync(projectPath('tools/demo/shop.sql'), 'utf8'));
  const client = await writeClientScript(mysql);

  console.log('Starting Tailrace. It reads the rows that exist, then follows the binlog.\n');
  let shown = 0;
  let snapshotDone = false;
  let page = '';
  const gateway = startGateway({
    properties: {
      ...captureProperties(mysql),
      'debezium.source.topic.prefix': 'demo',
      'debezium.source.include.schema.changes': true,
      // The schemas say which numbers are dates and which bytes are decimals.
      'debezium.format.schemas.enable': true,
    },
    onLine(line) {
      const change = describeChange(line);
      // The snapshot opens with each table's definition, which would bury its few rows.
      if (!change || (!snapshotDone && !line.includes('"op":"r"'))) return;
      console.log(change);
      snapshotDone ||= line.includes('"op":"r"') && line.includes('"snapshot":"last"');
      if (++shown % CHANGES_BETWEEN_REMINDERS === 0)
        note(`Make a change of your own: ${client}  Status page: ${page}`);
    },
  });
  page = await gateway.url();
  await gateway.until('the snapshot', () => snapshotDone);

  console.log(`
The shop now takes orders by itself. To make changes of your own, open another terminal and run

  ${styleText('bold', client)}

then try: UPDATE customers SET city = 'Lisbon' WHERE id = 1;
Any other client works too: host ${LOOPBACK}, port ${mysql.port}, user root, no password.
The status page is at ${styleText('bold', page)}
Tailrace's configuration is in ${path.join(gateway.dir, 'config/application.properties')}
Ctrl-C stops everything and removes the data.
`);
  void keepShopping(mysql, (message) => note(`One of the shop's own writes failed: ${message}`));
  throw gateway.failure(`Stopped with code ${await gateway.exited}`);
}

function note(text: string): void {
  console.log(styleText('dim', text));
}

/** A short command for the installed client, which is not on the user's PATH. */
async function writeClientScript(mysql: MysqlServer): Promise<string> {
  const words = [
    ...(await installMysqlClient(mysql.version)),
    '--no-defaults',
    `--host=${LOOPBACK}`,
    `--port=${mysql.port}`,
    '--user=root',
    '--database=shop',
    '--default-character-set=utf8mb4',
  ].map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  const file = path.join(tempDir('demo'), 'mysql');
  fs.writeFileSync(file, `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, { mode: 0o755 });
  return file;
}
