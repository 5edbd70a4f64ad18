// Records what Debezium makes of the cases: npm run build:all && node build/tools/transforms/record.js
import fs from 'node:fs';
import path from 'node:path';
import { installDebezium } from '../debezium/debezium.js';
import { Gateway } from '../gateway.js';
import { jdkProgram, mavenClassPath, QUICK_JVM } from '../install/java.js';
import { runScript } from '../support/script.js';
import { writeRecording } from './recording.js';
import { runCases } from './scenario.js';

const GRAAL = '23.0.7';
/** The last that resolves from Maven Central. Its expressions mean what those of 3.6 mean. */
const SCRIPTING = '3.3.1.Final';

await runScript(async () => {
  const scripting = await mavenClassPath(`debezium-scripting-${SCRIPTING}`, {
    artifacts: [
      `io.debezium:debezium-scripting:${SCRIPTING}`,
      `org.graalvm.js:js:${GRAAL}`,
      `org.graalvm.js:js-scriptengine:${GRAAL}`,
    ],
  });
  const lib = path.dirname(scripting);
  const jars = fs
    .readdirSync(lib)
    .filter((jar) => !/^(?:debezium-(?!scripting)|jackson|slf4j)/.test(jar));
  const command = [
    await jdkProgram('java'),
    ...QUICK_JVM,
    '-Duser.timezone=UTC',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
    '-Dpolyglot.engine.WarnInterpreterOnly=false',
    '-cp',
    [await installDebezium(), ...jars.map((jar) => path.join(lib, jar))].join(path.delimiter),
    'DebeziumRunner',
    'config/application.properties',
  ] as const;
  writeRecording(
    await runCases((properties) => new Gateway('Debezium', [...command], { properties })),
  );
});
