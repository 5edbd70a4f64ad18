// Debezium's lines, kept byte for byte, except that each schema and list of fields is written once.
import fs from 'node:fs';
import path from 'node:path';
import { COMPATIBLE_DEBEZIUM, startDebezium } from '../../../../../tools/debezium/debezium.js';
import { writeCaptureFile } from '../../capture.js';
import { AS_TAILRACE, formatOf, LATER_RELEASES } from './scenarios.js';

const INNERMOST_FIELDS = /"(fields)":(\[(?:[^[\]"]|"(?:[^"\\]|\\.)*")*\])/;
const SCHEMA = /"(schema)":(\{.*?\})(?=,"payload":)/;
const fileOf = (name) => path.join(import.meta.dirname, `${name}.jsonl`);

export function saveRecording(name, lines) {
  const shared = [];
  const short = lines.map((line) => {
    for (let found; (found = INNERMOST_FIELDS.exec(line) ?? SCHEMA.exec(line));) {
      const [whole, member, text] = found;
      if (!shared.includes(text)) shared.push(text);
      line = line.replaceAll(whole, `"${member}":${shared.indexOf(text)}`);
    }
    return line;
  });
  fs.writeFileSync(fileOf(name), `${[...shared, ...short].join('\n')}\n`);
}

export function loadRecording(name) {
  const lines = fs.readFileSync(fileOf(name), 'utf8').trimEnd().split('\n');
  const expand = (line) =>
    line.replace(/(?<="(?:fields|schema)":)\d+/g, (index) => expand(lines[index]));
  return lines.filter((line) => line.startsWith('{"topic"')).map(expand);
}

/** Starts Debezium on every scenario, with one JVM for each release. */
export async function startRecording(server, scenarios) {
  const names = Object.keys(scenarios);
  const releaseOf = (name) => LATER_RELEASES[name] ?? COMPATIBLE_DEBEZIUM;
  const fileFor = (name) =>
    writeCaptureFile(
      server,
      {
        ...AS_TAILRACE,
        ...scenarios[name],
        'topic.prefix': name,
        'database.server.id': 100 + names.indexOf(name),
        'offset.storage.file.filename': `${name}.offsets`,
        'schema.history.internal.file.filename': `${name}.history`,
      },
      formatOf(name),
    );
  const jvms = new Map();
  for (const version of new Set(names.map(releaseOf))) {
    const files = names.filter((name) => releaseOf(name) === version).map(fileFor);
    jvms.set(version, await startDebezium({ version, files }));
  }
  const linesOf = (name) => {
    const topic = new RegExp(`^\\{"topic":"(__debezium-heartbeat\\.)?${name}\\b`);
    return jvms.get(releaseOf(name)).lines.filter((line) => topic.test(line));
  };
  return {
    linesOf,
    async untilEach(isAwaited) {
      for (const name of names) {
        const probe = () => linesOf(name).some(isAwaited);
        await jvms.get(releaseOf(name)).until(name, probe, { timeoutMs: 400_000 });
      }
    },
    stop: () => Promise.all([...jvms.values()].map((jvm) => jvm.kill('SIGKILL'))),
  };
}
