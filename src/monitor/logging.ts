import pino from 'pino';
import { defineOptions, type ValuesOf } from '../config/option.js';
import { boolean, named } from '../config/option-types.js';
import type { LogFields, Logger } from './logger.js';
import { formatReadable } from './readable.js';

export const loggingOptions = defineOptions({
  title: 'Logging',
  prefix: 'quarkus.log.',
  options: {
    level: {
      key: 'level',
      type: named({
        OFF: 'silent',
        FATAL: 'error',
        SEVERE: 'error',
        ERROR: 'error',
        WARN: 'warn',
        WARNING: 'warn',
        INFO: 'info',
        CONFIG: 'info',
        DEBUG: 'debug',
        FINE: 'debug',
        FINER: 'debug',
        FINEST: 'debug',
        TRACE: 'debug',
        ALL: 'debug',
      }),
      default: 'INFO',
      doc: 'The least severe messages that are logged.',
    },
    json: {
      key: 'console.json',
      aliases: ['console.json.enabled', 'console.json.enable'],
      type: boolean,
      doc: 'Whether each message is a line of JSON; unset, it is unless stderr is a terminal.',
    },
  },
});

/** Logs to stderr, synchronously, so that the last words before an exit are never lost. */
export function createLogger(
  values: ValuesOf<typeof loggingOptions>,
  redact: (text: string) => string,
): Logger {
  const stderr = pino.destination({ fd: 2, sync: true });
  const terminal = process.stderr.isTTY;
  const colour = terminal && process.stderr.hasColors();
  // A progress bar may be on the line.
  const erase = colour ? '\u001b[K' : '';
  const readable = { write: (line: string) => stderr.write(erase + formatReadable(line, colour)) };
  const logger = pino(
    {
      level: values.level,
      base: null,
      // The names of Quarkus's JSON logs, so that queries and alerts carry over.
      messageKey: 'message',
      timestamp: () => `,"timestamp":"${new Date().toISOString()}"`,
      formatters: { level: (label) => ({ level: label.toUpperCase() }) },
    },
    (values.json ?? !terminal) ? stderr : readable,
  );

  // Texts are redacted before they are encoded, which keeps the JSON whole.
  const at = (level: keyof Logger) => (message: string, fields?: LogFields) => {
    if (!logger.isLevelEnabled(level)) return;
    const entries = Object.entries(fields ?? {}).map(([name, value]) => [
      /^(?:level|timestamp|message)$/.test(name) ? `_${name}` : name,
      typeof value === 'string' ? redact(value) : value,
    ]);
    logger[level](Object.fromEntries(entries), redact(message));
  };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
