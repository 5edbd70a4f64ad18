import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { formatReadable } from '../../src/monitor/readable.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';

const built = (name) => JSON.stringify(pathToFileURL(projectPath('build/src', name)));

/** Runs the statements with a real logger in a process that is then killed, so nothing flushes. */
function logged(statements, env = {}, setUp = '') {
  const script = `
    import { loadSettings } from ${built('config/load.js')};
    import { createLogger, loggingOptions } from ${built('monitor/logging.js')};
    const settings = loadSettings({ cwd: '.', env: process.env });
    const values = settings.read(loggingOptions);
    settings.readRest('my.');
    settings.assertValid();
    ${setUp};
    const log = createLogger(values, settings.redact);
    ${statements};
    process.kill(process.pid, 'SIGKILL');`;
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: tempDir(),
    env,
    encoding: 'utf8',
  });
  expect(stdout).toBe('');
  return stderr.split('\n').slice(0, -1);
}

const TERMINAL = 'Object.assign(process.stderr, { isTTY: true, hasColors: () => false })';

test('off a terminal, each message is a line of JSON on stderr, with secrets masked', () => {
  const lines = logged(
    `log.debug('hidden');
     log.info('100%s a\\nb', { rows: 1, level: 'mine', none: undefined });
     log.error('with ","a1-b2', { detail: 'x","a1-b2x' })`,
    { MY_PASSWORD: '","a1-b2', MY_TOKEN: '1' },
  );
  const timestamp = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { level: 'INFO', timestamp, message: '100%s a\nb', rows: 1, _level: 'mine' },
    { level: 'ERROR', timestamp, message: 'with ***', detail: 'x***x' },
  ]);
});

test.each([
  ['fine', ['DEBUG', 'INFO', 'WARN', 'ERROR']],
  ['WARNING', ['WARN', 'ERROR']],
  ['OFF', []],
])('the level %s logs %j', (level, expected) => {
  const lines = logged(`for (const at of ['debug', 'info', 'warn', 'error']) log[at]('m')`, {
    QUARKUS_LOG_LEVEL: level,
  });
  expect(lines.map((line) => JSON.parse(line).level)).toEqual(expected);
});

test.each([
  [{}, TERMINAL, /^\d\d:\d\d:\d\d WARN {2}m$/],
  [{ QUARKUS_LOG_CONSOLE_JSON: 'false' }, '', /^\d\d:\d\d:\d\d WARN {2}m$/],
  [{ QUARKUS_LOG_CONSOLE_JSON_ENABLED: 'true' }, TERMINAL, /^\{"level":"WARN"/],
])('the form follows the terminal unless a key says otherwise: %#', (env, setUp, form) => {
  expect(logged(`log.warn('m')`, env, setUp)).toEqual([expect.stringMatching(form)]);
});

test('readable lines are indented, and data cannot steer the terminal', () => {
  const entry = { level: 'INFO', timestamp: new Date(), message: 'a\nb\x1b[2J\r\x9b\u202e' };
  const line = JSON.stringify({ ...entry, table: 't\x1b', key: 'x\ny', rows: 2 });
  expect(formatReadable(line, false).slice(9)).toBe(
    'INFO  a\n               b\\u001b[2J\\u000d\\u009b\\u202e table=t\\u001b key="x\\ny" rows=2\n',
  );
  expect(formatReadable(line, true)).toContain('\x1b[32mINFO');
});
