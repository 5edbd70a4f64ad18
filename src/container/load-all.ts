// A step of the image's build. What a gateway loads only on demand is loaded here, so that a
// missing addon fails the build and not the one user who needs it.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';

const manifest = createRequire(import.meta.url)('../../../package.json') as Record<
  'dependencies' | 'optionalDependencies',
  object
>;
// Most parts of the AWS SDK are listed only to pin them; its clients load those that they use.
const packages = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(
  (name) => !/^@(?:aws|smithy)/.test(name),
);
const directory = new URL('../chunks/', import.meta.url);
const chunks = readdirSync(directory).map((file) => new URL(file, directory).href);

for (const specifier of [...packages, ...chunks]) await import(specifier);
console.log(`Loaded ${packages.length} packages and ${chunks.length} modules.`);
