import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { installDebezium } from '../../../../tools/debezium/debezium.js';
import { Gateway } from '../../../../tools/gateway.js';
import { cached } from '../../../../tools/install/cache.js';
import { jdkProgram, QUICK_JVM } from '../../../../tools/install/java.js';
import { run } from '../../../../tools/support/child.js';
import { projectPath } from '../../../../tools/support/project.js';

/** Debezium with each record's offset in a header. */
export async function startRealDebezium(properties) {
  const engine = await installDebezium();
  const source = projectPath('test/source/mysql/takeover/OffsetHeader.java');
  const digest = createHash('sha256').update(fs.readFileSync(source)).digest('hex').slice(0, 12);
  const transform = await cached(`debezium-offset-header-${digest}`, async (dir) =>
    run([
      await jdkProgram('javac'),
      '-proc:none',
      '--release=17',
      '-cp',
      engine,
      '-d',
      dir,
      source,
    ]),
  );
  const command = [
    await jdkProgram('java'),
    ...QUICK_JVM,
    '-Duser.timezone=UTC',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    '-cp',
    [engine, transform].join(path.delimiter),
    'DebeziumRunner',
    'config/application.properties',
  ];
  return new Gateway('Debezium', command, {
    properties: {
      ...properties,
      'debezium.source.poll.interval.ms': 10,
      'debezium.transforms': 'offset',
      'debezium.transforms.offset.type': 'OffsetHeader',
    },
  });
}
