// A step of the image's build. What a gateway loads only on demand is loaded here, so that a
// missing addon fails the build and not the one user who needs it.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { sinkLoaders } from '../../sinks/index.js';

const manifest = createRequire(import.meta.url)('../../../package.json') as Record<
  'dependencies' | 'optionalDependencies',
  object
>;
// Most parts of the AWS SDK are listed only to pin them; its clients load those that they use.
const packages = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }).filter(
  (name) => !/^@(?:aws|smithy)/.test(name),
);
const sinks = new URL('../../sinks/', import.meta.url);
const sinkModules = readdirSync(sinks, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.js'))
  .map((file) => new URL(file, sinks).href);

for (const specifier of [...packages, ...sinkModules]) await import(specifier);
console.log(`Loaded ${packages.length} packages and ${Object.keys(sinkLoaders).join(', ')}.`);
