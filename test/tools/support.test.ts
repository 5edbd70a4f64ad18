import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { Child, run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';
import { until } from '../../tools/support/until.js';

const load = (file) => `await import('${pathToFileURL(projectPath('build/tools', file)).href}')`;
const script = (source) => [process.execPath, '--input-type=module', '--eval', source];

test.each(['SIGINT', 'SIGKILL'])(
  'children and files go when %s ends their owner',
  async (signal) => {
    const owner = new Child(
      script(`
      const { Child } = ${load('support/child.js')};
      const { tempDir } = ${load('support/cleanup.js')};
      const listen = 'const s = net.createServer().listen(0, "127.0.0.1", () => console.log(String(s.address().port)))';
      console.log(tempDir());
      new Child([process.execPath, '--eval', listen], { onLine: console.log });`),
    );
    await owner.until('its child to listen', () => owner.lines.length === 2);
    const [dir, port] = owner.lines;
    const connection = net.connect(Number(port), '127.0.0.1').on('error', () => {});
    await once(connection, 'connect');
    expect(fs.existsSync(dir)).toBe(true);

    await owner.kill(signal);
    await until('the child to end', () => connection.closed);
    await until('the directory to go', () => !fs.existsSync(dir));
  },
);

describe('the install cache', () => {
  const installer = (body) =>
    script(`
      import fs from 'node:fs';
      const { cached } = ${load('install/cache.js')};
      await cached('thing', async (dir) => { fs.mkdirSync(dir); ${body} });`);

  test('an interrupted install is redone from nothing, by one of those that wait for it', async () => {
    const env = { XDG_CACHE_HOME: tempDir() };
    const stuck = new Child(
      installer(`fs.writeFileSync(dir + '/half', ''); console.log('begun');
        await new Promise(() => setInterval(() => {}, 1000));`),
      { env },
    );
    await stuck.until('it to begin', () => stuck.lines.length);
    const finish = installer(`await fs.promises.writeFile(dir + '/by-' + process.pid, '');
      console.log('installed');`);
    const waiting = [1, 2, 3].map(() => run(finish, { env }));
    await stuck.kill('SIGKILL');

    expect((await Promise.all(waiting)).filter(Boolean)).toEqual(['installed']);
    expect(fs.readdirSync(path.join(env.XDG_CACHE_HOME, 'tailrace/thing'))).toEqual([
      '.complete',
      expect.stringMatching(/^by-/),
    ]);
  });

  test('says what to install when MySQL cannot be had', async () => {
    const install = script(`await (${load('servers/mysql-install.js')}).installMysql('8.4')`);
    const env = { XDG_CACHE_HOME: tempDir(), PATH: '' };
    await expect(run(install, { env })).rejects.toThrow('Put micromamba, mamba or conda on the');
  });
});
