import fs from 'node:fs';
import path from 'node:path';
import { cached } from '../install/cache.js';
import { QUICK_JVM, jdkProgram } from '../install/java.js';
import { run } from '../support/child.js';

export interface Certificates {
  /** The authority that signed the server's certificate, as PEM. */
  caFile: string;
  /** PKCS #12, with a key and a certificate for `localhost` and 127.0.0.1. */
  keyStore: string;
  keyStorePassword: string;
}

const PASSWORD = 'throwaway';

/** A certificate authority and a server certificate, generated once for this user. */
export async function loopbackCertificates(): Promise<Certificates> {
  const home = await cached('certificates', async (dir) => {
    fs.mkdirSync(dir, { mode: 0o700 });
    const program = await jdkProgram('keytool');
    const jvm = QUICK_JVM.map((flag) => `-J${flag}`);
    const common = [...jvm, '-keystore', 'server.p12', '-storepass', PASSWORD];
    const keytool = (args: string) => run([program, ...args.split(' '), ...common], { cwd: dir });
    const generate = '-genkeypair -keyalg RSA -keysize 2048 -startdate -1d -validity 3650';
    await keytool(`${generate} -alias ca -dname CN=tailrace-test-ca -ext bc:c`);
    await keytool(
      `${generate} -alias server -signer ca -dname CN=localhost -ext san=dns:localhost,ip:127.0.0.1`,
    );
    await keytool('-exportcert -alias ca -rfc -file ca.pem');
    await keytool('-delete -alias ca');
  });
  return {
    caFile: path.join(home, 'ca.pem'),
    keyStore: path.join(home, 'server.p12'),
    keyStorePassword: PASSWORD,
  };
}
