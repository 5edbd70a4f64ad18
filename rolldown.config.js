// Node spends longer on finding and linking hundreds of modules than on all else that a start does,
// so ours are joined into a few files. Packages are not: they stay as npm installed them.
import { defineConfig } from 'rolldown';

/** Those that every start loads. `import` of a CommonJS package takes much longer than `require`. */
const REQUIRED = new Set([
  '@node-rs/crc32',
  'commander',
  'convict',
  'fastest-levenshtein',
  'fs-native-extensions',
  'mysql2',
  'pino',
  'properties-file/parser',
]);

const packages = {
  name: 'packages',
  resolveId(id, _importer, { kind }) {
    if (id.startsWith('.') || id.startsWith('\0')) return null;
    return REQUIRED.has(id) && kind !== 'require-call' ? `\0${id}` : { id, external: true };
  },
  load: (id) => (REQUIRED.has(id.slice(1)) ? `module.exports = require('${id.slice(1)}');` : null),
};

const ENTRIES = [
  'src/cli/main',
  'src/index',
  'src/container/health-check',
  'src/container/load-all',
];

/** Each takes these modules, and all that they import which no earlier one has taken. */
const CHUNKS = {
  base: /src\/errors\.ts$|fastest-levenshtein/,
  settings: /src\/(?:config\/load|monitor\/http\/options)\.ts$/,
  // With the checksums, or the Kafka sink would load the source for them.
  gateway: /src\/(?:index|cli\/wiring\/assemble|cli\/run)\.ts$|crc32/,
  'mysql-source': /src\/source\/mysql\/(?:capture|check\/index)\.ts$/,
  'kafka-sink': /sinks\/kafka\/index\.ts$/,
};

export default defineConfig({
  // Built together, so that a user's module and the command share one copy of each class.
  input: Object.fromEntries(ENTRIES.map((name) => [name, `./${name}.ts`])),
  platform: 'node',
  plugins: [packages],
  output: {
    dir: 'dist',
    cleanDir: true,
    comments: false,
    // As deep as the modules that find the package's root from their own URL.
    chunkFileNames: 'src/chunks/[name].js',
    codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
  },
});
