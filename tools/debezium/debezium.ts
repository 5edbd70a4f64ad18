import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Gateway, type GatewayOptions } from '../gateway.js';
import { cached } from '../install/cache.js';
import { QUICK_JVM, jdkProgram, mavenClassPath } from '../install/java.js';
import { type Command, run } from '../support/child.js';
import { projectPath } from '../support/project.js';

/** The release whose output Tailrace matches. */
export const COMPATIBLE_DEBEZIUM = '3.6.1.Final';

interface DebeziumOptions extends Omit<GatewayOptions, 'args' | 'nodeArgs'> {
  version?: string;
  /** Replaces the quick-starting JVM flags. */
  jvmArgs?: string[];
  /** Properties files to run side by side in one JVM, in place of `properties`. */
  files?: string[];
}

/** Fetches Debezium's engine, compiles the runner against it, and returns the class path. */
export async function installDebezium(version = COMPATIBLE_DEBEZIUM): Promise<string> {
  const jars = await mavenClassPath(`debezium-connectors-${version}`, {
    artifacts: [
      `io.debezium:debezium-embedded:${version}`,
      `io.debezium:debezium-connector-mysql:${version}`,
      `io.debezium:debezium-connector-mariadb:${version}`,
      'org.slf4j:slf4j-simple:1.7.36',
    ],
  });
  const source = projectPath('tools/debezium/DebeziumRunner.java');
  const digest = createHash('sha256').update(fs.readFileSync(source)).digest('hex').slice(0, 12);
  const classes = await cached(`debezium-${version}-runner-${digest}`, async (dir) =>
    run([await jdkProgram('javac'), '-proc:none', '--release=17', '-cp', jars, '-d', dir, source]),
  );
  return `${classes}${path.delimiter}${jars}`;
}

/** Runs Debezium as `startGateway` runs Tailrace, with the sink `stdout` or `kafka`. */
export async function startDebezium(options: DebeziumOptions): Promise<Gateway> {
  const command: Command = [
    await jdkProgram('java'),
    ...(options.jvmArgs ?? QUICK_JVM),
    '-Duser.timezone=UTC',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    '-cp',
    await installDebezium(options.version),
    'DebeziumRunner',
    ...(options.files ?? ['config/application.properties']),
  ];
  return new Gateway('Debezium', command, options);
}
