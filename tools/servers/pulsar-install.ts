import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../install/cache.js';
import { condaPackages } from '../install/conda.js';
import { mavenClassPath } from '../install/java.js';
import { Child, run } from '../support/child.js';
import { removeDir } from '../support/cleanup.js';
import { projectPath } from '../support/project.js';

const BROKER_VERSION = '4.2.4';
const LIBRARY_VERSION = '4.1.0';

/** They would ask a cloud's metadata address where the broker runs. */
const CLOUD_DETECTORS = /^(opentelemetry-gcp-resources|detector-resources-support)-/;

/** Returns the broker's class path. */
export async function installPulsar(): Promise<string> {
  const classPath = await mavenClassPath(`pulsar-${BROKER_VERSION}`, {
    artifacts: [`org.apache.pulsar:pulsar-broker:${BROKER_VERSION}`],
    boms: [`org.apache.pulsar:pulsar:${BROKER_VERSION}`],
  });
  const jars = path.dirname(classPath);
  for (const jar of fs.readdirSync(jars).filter((name) => CLOUD_DETECTORS.test(name))) {
    fs.rmSync(path.join(jars, jar), { force: true });
  }
  return classPath;
}

/** Unless node_modules has a pulsar-client that loads, builds one and copies it there. */
export async function installPulsarClient(): Promise<void> {
  const home = projectPath('node_modules/pulsar-client');
  const probe = new Child([process.execPath, '-e', 'require(process.argv[1])', home]);
  if ((await probe.exited) === 0) return;
  const built = await buildPulsarClient();
  removeDir(home);
  fs.cpSync(path.join(built, 'node_modules/pulsar-client'), home, {
    recursive: true,
    verbatimSymlinks: true,
  });
}

/** Returns a directory with the client in its node_modules. */
export function buildPulsarClient(): Promise<string> {
  const { optionalDependencies } = JSON.parse(fs.readFileSync(projectPath('package.json'), 'utf8'));
  const version: string = optionalDependencies['pulsar-client'];
  return cached(`pulsar-client-${version}`, (dir) => buildClient(dir, version));
}

async function buildClient(dir: string, version: string): Promise<void> {
  const prefix = await condaPackages(`libpulsar-${LIBRARY_VERSION}`, [
    `libpulsar=${LIBRARY_VERSION}`,
  ]);
  const libraries = path.join(dir, 'lib');
  copyLibraries(path.join(prefix, 'lib'), libraries);
  const flags = ['--prefix', dir, '--ignore-scripts', '--install-strategy=nested'];
  await run(['npm', 'install', ...flags, `pulsar-client@${version}`], { cwd: dir });

  const cwd = path.join(dir, 'node_modules/pulsar-client');
  // The addon expects a newer library, for one function that only consumers call.
  const stub = String.raw`-Dpulsar_message_get_replicated_from\(m\)=nullptr`;
  const env = {
    JOBS: '2',
    CXXFLAGS: `-O1 -idirafter ${prefix}/include ${stub}`,
    LDFLAGS: `-L${libraries} -Wl,-rpath,${libraries}`,
  };
  await run(['npm', 'exec', '--no', '--', 'node-pre-gyp', 'rebuild'], { cwd, env });
  await run([process.execPath, 'GenCertFile.js'], { cwd });
  removeDir(path.join(cwd, 'build'));
}

/**
 * conda-forge's libraries need its libstdc++, but Node has loaded the system's, which may be older,
 * under the same name. The copies know theirs by another name of equal length.
 */
function copyLibraries(from: string, to: string): void {
  const [usual, own] = ['libstdc++.so.6', 'libstdc++.so.c'];
  fs.mkdirSync(to, { recursive: true });
  for (const name of fs.readdirSync(from).filter((entry) => /\.so(\.|$)/.test(entry))) {
    const source = path.join(from, name);
    const target = path.join(to, name.replace(usual, own));
    if (name === 'libstdc++.so') continue;
    if (fs.lstatSync(source).isSymbolicLink()) {
      fs.symlinkSync(fs.readlinkSync(source).replace(usual, own), target);
      continue;
    }
    const bytes = fs.readFileSync(source);
    for (let at; (at = bytes.indexOf(`${usual}\0`)) >= 0;) bytes.write(own, at);
    fs.writeFileSync(target, bytes, { mode: 0o755 });
  }
}
