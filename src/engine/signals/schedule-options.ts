import { listOf, text, wholeMatch } from '../../config/option-types.js';
import { defineOptions, type OptionType } from '../../config/option.js';

const timeZone: OptionType<string> = {
  expected: 'a time zone such as Europe/Paris',
  parse(written) {
    try {
      return new Intl.DateTimeFormat('en', { timeZone: written.trim() }).resolvedOptions().timeZone;
    } catch {
      return undefined;
    }
  },
};

const regex = wholeMatch({ ignoreCase: false });
/** Kept as text, which is how a signal carries it. */
const pattern: OptionType<string> = {
  expected: regex.expected,
  parse: (written) => regex.parse(written) && written.trim(),
};

export const scheduleOptions = defineOptions({
  title: 'Scheduled reloads',
  prefix: 'tailrace.snapshot.schedule.',
  options: {
    crons: {
      key: '<name>.cron',
      type: text,
      doc: 'When the [reload](signals.md#schedules) starts, such as `30 2 * * SUN`.',
    },
    tables: {
      key: '<name>.tables',
      type: listOf(pattern),
      doc: 'The captured tables that it reads again.',
    },
    zones: {
      key: '<name>.timezone',
      type: timeZone,
      doc: 'The zone of that time; UTC by default.',
    },
    conditions: {
      key: '<name>.where',
      type: text,
      doc: 'An SQL condition on the rows of each of those tables; by default all are read.',
    },
  },
});
