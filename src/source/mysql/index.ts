import type { OptionGroup } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import { signalOptions } from '../../engine/signals/options.js';
import type { Source, SourceContext } from '../source.js';
import { backfillOptions, loadOptions } from './backfill/options.js';
import { configureColumnConverters, converterOptionGroups } from './columns/converters.js';
import { valueOptions } from './columns/options.js';
import { printedValues } from './columns/printed.js';
import type { CaptureSettings } from './context.js';
import { Filter, filterOptions, onlineDdlOptions } from './filter.js';
import type { MysqlCheckpoint } from './position.js';
import { ColumnMapper } from './records/column-mapper.js';
import { columnOptions } from './records/column-options.js';
import { namingOptions } from './records/naming-options.js';
import { Naming } from './records/naming.js';
import { recordOptions } from './records/options.js';
import { RecordContext } from './records/record-context.js';
import { redactedPatterns } from './records/redaction.js';
import { topicOptions } from './records/topic-options.js';
import { rowFilterOptions, RowFilters } from './row-filter/index.js';
import { connectionOptions } from './server/options.js';
import { sizeLimitOptions } from './server/size-limit.js';
import { snapshotOptions } from './snapshot/options.js';
import { streamOptions } from './stream/options.js';

export const mysqlOptionGroups: readonly OptionGroup[] = [
  connectionOptions,
  namingOptions,
  topicOptions,
  filterOptions,
  rowFilterOptions,
  onlineDdlOptions,
  snapshotOptions,
  backfillOptions,
  loadOptions,
  streamOptions,
  sizeLimitOptions,
  recordOptions,
  valueOptions,
  columnOptions,
  ...converterOptionGroups,
];

/** Reads the options now; call the result once they are known to be valid. */
export function configureMysql(settings: Settings): (context: SourceContext) => Source {
  const connection = { ...settings.read(connectionOptions), ...settings.read(sizeLimitOptions) };
  const names = { ...settings.read(namingOptions), ...settings.read(topicOptions) };
  const filters = { ...settings.read(filterOptions), ...settings.read(onlineDdlOptions) };
  const conditions = settings.read(rowFilterOptions);
  const snapshot = settings.read(snapshotOptions);
  const backfill = {
    ...settings.read(backfillOptions),
    ...settings.read(loadOptions),
    readsSignalTable: settings.read(signalOptions).channels.includes('source'),
  };
  const stream = settings.read(streamOptions);
  const records = settings.read(recordOptions);
  const values = settings.read(valueOptions);
  const columns = settings.read(columnOptions);
  const createConverters = configureColumnConverters(settings);
  if (records.includeQuery && redactedPatterns(columns).length > 0) {
    settings.report(
      'debezium.source.include.query would publish the values that column.mask or column.truncate hides; remove one of them.',
    );
  }

  return ({ log, valueForm }) => {
    const filter = new Filter(filters);
    const naming = new Naming(names, (table) => filter.captures(table));
    const { includeComments } = records;
    const converters = valueForm === 'printed' ? [printedValues] : createConverters();
    const mapper = new ColumnMapper({
      filter,
      naming,
      values,
      columns,
      converters,
      includeComments,
    });
    const context = new RecordContext(records, naming, mapper, new RowFilters(conditions, filter));
    const capture: CaptureSettings = { filter, records: context, snapshot, backfill, stream, log };
    return {
      name: names.prefix,
      connector: records.connector,
      check: async (saved) =>
        (await import('./check/index.js')).checkSource(
          connection,
          capture,
          saved as MysqlCheckpoint | undefined,
        ),
      takeOver: async (state) =>
        (await import('./takeover/index.js')).takeOver(connection, capture, state),
      positions: async () =>
        new (await import('./rewind/index.js')).MysqlPositions(connection, capture),
      auditing: async () => (await import('./audit/index.js')).auditing(connection, capture),
      async *read(saved, options) {
        const { Capture } = await import('./capture.js');
        yield* new Capture(
          connection,
          capture,
          saved as MysqlCheckpoint | undefined,
          options,
        ).read();
      },
    };
  };
}
