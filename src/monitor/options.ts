import { integer } from '../config/option-types.js';
import { defineOptions, type ValuesOf } from '../config/option.js';

export const monitorOptions = defineOptions({
  title: 'Health and metrics',
  prefix: 'tailrace.',
  options: {
    stallMs: {
      key: 'health.stall.ms',
      type: integer(100),
      default: '15000',
      doc: 'How long work may wait with no progress before the gateway is [not ready](monitoring.md#health).',
    },
    hangMs: {
      key: 'health.hang.ms',
      type: integer(100),
      default: '300000',
      doc: 'How long one call of a transform, or the shutdown, may last before the gateway is not live.',
    },
    mostLabelledTables: {
      key: 'metrics.max.tables',
      type: integer(0, 20_000),
      default: '1000',
      doc: 'How many tables get series of their own; the rest share `table="(other)"`.',
    },
  },
});

export type MonitorOptions = ValuesOf<typeof monitorOptions>;
