import fs from 'node:fs';
import path from 'node:path';
import { Child, run } from '../support/child.js';
import { tempDir } from '../support/cleanup.js';
import { projectPath } from '../support/project.js';
import { aptPackages } from './apt.js';
import { cacheDir, cached } from './cache.js';
import { condaPackages, findConda } from './conda.js';
import { oneAtATime } from './one-at-a-time.js';
import { findProgram } from './programs.js';

const OLDEST_JAVA = 17;
const SYSTEM_AUTHORITIES = '/etc/ssl/certs/ca-certificates.crt';

/** Trades peak speed for a quick start and a small heap: right for tests, wrong for benchmarks. */
export const QUICK_JVM = [
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
];

const inTurn = oneAtATime();
let javaHome: Promise<string> | undefined;

/** The path of a JDK program: the machine's if it has a recent JDK, else one installed for us. */
export async function jdkProgram(name: 'java' | 'javac' | 'keytool'): Promise<string> {
  return path.join(await (javaHome ??= findOrInstallJdk()), 'bin', name);
}

async function findOrInstallJdk(): Promise<string> {
  const compiler = findProgram('javac');
  if (compiler) {
    const probe = new Child([compiler, '-J-XX:TieredStopAtLevel=1', '-version']);
    await probe.exited;
    const major = Number(/javac (\d+)/.exec(probe.lines.join())?.[1]);
    if (major >= OLDEST_JAVA) return path.resolve(fs.realpathSync(compiler), '../..');
  }
  if (findConda()) return path.join(await condaPackages('jdk-21', ['openjdk=21']), 'lib/jvm');
  return path.join(await aptJavaTools(), 'usr/lib/jvm/default-java');
}

async function findOrInstallMaven(): Promise<string> {
  const own = findProgram('mvn');
  if (own) return own;
  if (findConda()) return path.join(await condaPackages('maven', ['maven=3']), 'bin/mvn');
  return path.join(await aptJavaTools(), 'usr/share/maven/bin/mvn');
}

function aptJavaTools(): Promise<string> {
  return aptPackages('apt-java', { packages: ['default-jdk-headless', 'maven'] });
}

interface MavenRequest {
  /** Each as `group:artifact:version`. */
  artifacts: string[];
  /** Poms whose dependency versions are imported, in the same form. */
  boms?: string[];
}

/** Fetches the artifacts with all that they depend on, and returns their class path. */
export async function mavenClassPath(name: string, request: MavenRequest): Promise<string> {
  const installed = await cached(name, async (dir) => {
    fs.mkdirSync(dir);
    fs.writeFileSync(path.join(dir, 'pom.xml'), pom(request));
    const home = path.resolve(await jdkProgram('java'), '../..');
    const env = { JAVA_HOME: home, MAVEN_OPTS: await mavenOptions(home) };
    const goal = ['dependency:copy-dependencies', '-DoutputDirectory=lib'];
    const maven = await findOrInstallMaven();
    await inTurn(() => run([maven, '--quiet', '--batch-mode', ...goal], { cwd: dir, env }));
  });
  return path.join(installed, 'lib', '*');
}

/** Makes a JDK that we installed trust what the machine trusts, a company's proxy included. */
async function mavenOptions(home: string): Promise<string | undefined> {
  if (!home.startsWith(cacheDir()) || !fs.existsSync(SYSTEM_AUTHORITIES))
    return process.env.MAVEN_OPTS;
  const store = path.join(tempDir(), 'cacerts');
  const converter = projectPath('tools/install/TrustStore.java');
  await run([await jdkProgram('java'), converter, SYSTEM_AUTHORITIES, store]);
  return `-Djavax.net.ssl.trustStore=${store} ${process.env.MAVEN_OPTS ?? ''}`;
}

function pom({ artifacts, boms = [] }: MavenRequest): string {
  const coordinates = (name: string) => {
    const [group, artifact, version] = name.split(':');
    return `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  };
  const dependencies = (names: string[], extra = '') =>
    `<dependencies>${names.map((name) => `<dependency>${coordinates(name)}${extra}</dependency>`).join('')}</dependencies>`;
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  ${coordinates('tailrace:jars:1')}
  <dependencyManagement>${dependencies(boms, '<type>pom</type><scope>import</scope>')}</dependencyManagement>
  ${dependencies(artifacts)}
</project>`;
}
