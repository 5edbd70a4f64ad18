import { FatalError } from '../../../errors.js';
import { SharedWhileUsed } from '../../../memoize.js';
import { describeColumns, type DescribedTable } from '../binlog/column-metadata.js';
import { DdlHistory } from '../binlog/ddl-history.js';
import { definitionFromMap, findMismatch } from '../binlog/mapped-definition.js';
import { readColumns, type TableMap } from '../binlog/table-map.js';
import type { CaptureContext } from '../context.js';
import { describeLocation, type BinlogLocation } from '../position.js';
import { MOST_SHAPES } from '../records/column-mapper.js';
import type { Catalog } from '../schema/catalog.js';
import type { TableDefinition } from '../schema/definitions.js';
import { isServerError } from '../server/errors.js';
import { learnTable } from '../server/learn.js';
import { tableId } from '../server/sql.js';
import { TableBinding } from './table-binding.js';

const NOT_ALLOWED = [1044, 1142];
const HIDDEN = 'the account may not see the table';

/** Finds the definition that rows were written under, and never guesses it. */
export class TableResolver {
  private bindings = new WeakMap<TableMap, TableBinding>();
  private readonly described = new SharedWhileUsed<DescribedTable>(MOST_SHAPES);
  private history: DdlHistory | undefined;

  constructor(
    private readonly context: CaptureContext,
    private readonly catalog: Catalog,
  ) {}

  /** Undefined if the table is unknown or its map does not fit: then `relearn` it. */
  bind(map: TableMap): TableBinding | undefined {
    const known = this.bindings.get(map);
    if (known) return known;
    const definition = this.catalog.table(map);
    const described = this.describe(map);
    if (!definition || findMismatch(definition, described, this.context.charsets)) return undefined;
    const binding = new TableBinding(
      this.context.records.tableFor(definition),
      described,
      this.context,
    );
    this.bindings.set(map, binding);
    return binding;
  }

  /** After DDL. */
  forgetBindings(): void {
    this.bindings = new WeakMap();
  }

  /** Returns the error to stop with if there is no safe way. */
  async relearn(map: TableMap, transaction: BinlogLocation): Promise<FatalError | undefined> {
    const { charsets, server, log } = this.context;
    const described = this.describe(map);
    const known = this.catalog.table(map);
    const why = known
      ? `${findMismatch(known, described, charsets)}, so DDL was run that is not in the binlog`
      : (this.catalog.whyUnknown(map) ?? 'no definition of it has been seen');

    const fromServer = await this.fromServer(map, described, transaction);
    const definition =
      typeof fromServer === 'string'
        ? definitionFromMap(
            map,
            described,
            charsets,
            known?.charset ?? server.traits.charset,
            known?.columns,
          )
        : fromServer;
    if (!definition) {
      return new FatalError(
        `Cannot tell what the rows of ${tableId(map)} at ${describeLocation(transaction)} mean: ${why}; and ${fromServer as string}.`,
        fromServer === HIDDEN
          ? 'Grant it SELECT on the table, or exclude the table.'
          : 'Exclude the table; or move past its rows with `tailrace position set`, and reload what ' +
              'that skips with `tailrace snapshot`. With ' +
              'binlog_row_metadata=FULL on the server, rows describe themselves and this cannot recur.',
      );
    }
    this.catalog.put(definition);
    this.forgetBindings();
    const origin = definition === fromServer ? 'the server' : 'the binlog';
    log.warn(`Learned ${tableId(map)} anew from ${origin}: ${why}.`, {
      position: describeLocation(transaction),
    });
    return undefined;
  }

  /** Today's definition if it is provably that of the rows; otherwise why it is not. */
  private async fromServer(
    map: TableMap,
    described: DescribedTable,
    at: BinlogLocation,
  ): Promise<TableDefinition | string> {
    const { server, charsets } = this.context;
    const known = this.catalog.table(map);
    const today = await server
      .withSession((session) => learnTable(server, session, map, known))
      .catch((error: unknown) => {
        if (isServerError(error, ...NOT_ALLOWED)) return HIDDEN;
        throw error;
      });
    if (typeof today === 'string') return today;
    if (!today) return 'the table no longer exists';
    const mismatch = findMismatch(today.definition, described, charsets);
    if (mismatch) return `today's definition does not fit either (${mismatch})`;
    this.history ??= new DdlHistory(server, charsets, at);
    await this.history.catchUp();
    const later = this.history.changeSince({ file: at.file, offset: at.offset + 1 }, map);
    return later
      ? `today's definition is of no use, as DDL changed the table at ${describeLocation(later)}`
      : today.definition;
  }

  private describe(map: TableMap): DescribedTable {
    return this.described.get(map.body.toString('latin1', map.columnsStart), () =>
      describeColumns(readColumns(map), this.context.server.isMariaDb),
    );
  }
}
