// Rewrites the table of places where the server's character sets depart from iconv-lite's.
// From the project root: npm run build:all && node build/tools/charsets/write-corrections.js
import { writeFileSync } from 'node:fs';
import { libraryCodePoint } from '../../src/source/mysql/charsets/code-map.js';
import { LEGACY_SETS } from '../../src/source/mysql/charsets/legacy-sets.js';
import { REPLACEMENT } from '../../src/source/mysql/charsets/utf8.js';
import { startMysql } from '../servers/mysql.js';
import { createCandidateCodes, serverCharsets, serverCodes } from './server-codes.js';
import type { ServerCode } from './server-codes.js';

const TARGET = 'src/source/mysql/charsets/corrections.ts';

const HEADER = `// Where the server departs from iconv-lite. Written by tools/charsets/write-corrections.ts.
// In hex: \`a4=20ac\` maps a code, \`f040-f07e=e000\` maps a run to code points that count up, and a
// code or run on its own has no character.`;

interface Run {
  readonly first: number;
  last: number;
  readonly codePoint: number;
}

function findRuns(encoding: string, codes: readonly ServerCode[]): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  for (const { code, utf8 } of codes) {
    const number = code.readUIntBE(0, code.length);
    const codePoint = utf8.toString().codePointAt(0)!;
    if (open && codePointIn(open, number) !== codePoint) open = undefined;
    if (codePoint === libraryCodePoint(encoding, code)) continue;
    if (open) open.last = number;
    else runs.push((open = { first: number, last: number, codePoint }));
  }
  return runs;
}

function codePointIn({ first, codePoint }: Run, number: number): number {
  return codePoint === REPLACEMENT ? REPLACEMENT : codePoint + number - first;
}

function formatRuns(runs: readonly Run[]): string {
  const text = runs
    .map(({ first, last, codePoint }) => {
      const range = first.toString(16) + (last > first ? `-${last.toString(16)}` : '');
      return codePoint === REPLACEMENT ? range : `${range}=${codePoint.toString(16)}`;
    })
    .join(' ');
  return text.length < 80 ? `'${text}'` : `\`${text.replace(/(.{1,94})(?: |$)/g, '\n    $1')}\``;
}

const server = await startMysql();
try {
  const connection = await server.connect();
  await createCandidateCodes(connection);
  const maxBytes = await serverCharsets(connection);
  let entries = '';
  for (const [name, { encoding }] of LEGACY_SETS) {
    const runs = findRuns(encoding, await serverCodes(connection, name, maxBytes.get(name)!));
    if (runs.length > 0) entries += `  ${name}: ${formatRuns(runs)},\n`;
  }
  await connection.end();
  const declaration = 'export const CORRECTIONS: Readonly<Record<string, string>>';
  writeFileSync(TARGET, `${HEADER}\n${declaration} = {\n${entries}};\n`);
} finally {
  await server.stop();
}
