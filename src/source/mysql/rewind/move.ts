// Works out the checkpoint that a move would save, and what it means. It changes nothing.
import { FatalError } from '../../../errors.js';
import type { Advice, Move } from '../../positions.js';
import { isDeclaredBoolean } from '../columns/index.js';
import { describeLocation, type BinlogPosition, type MysqlCheckpoint } from '../position.js';
import { Catalog } from '../schema/catalog.js';
import type { ColumnDefinition, TableDefinition } from '../schema/definitions.js';
import { learnCatalog } from '../server/learn.js';
import { tableId } from '../server/sql.js';
import { Binlog } from './binlog.js';
import { anchorsOf, type Anchor, type SchemasWithPast } from './past-schemas.js';
import { rehearse, type Rehearsal } from './rehearsal.js';
import { Survey } from './survey.js';
import { NO_RECORD, tablesAtTarget } from './tables-at-target.js';

export interface Origin {
  readonly saved: MysqlCheckpoint | undefined;
  /** Why this server cannot carry on from it. */
  readonly refusal: FatalError | undefined;
}

interface Attempt extends Partial<Rehearsal> {
  readonly survey: Survey;
  readonly schemas: SchemasWithPast | undefined;
}

export async function moveTo(
  binlog: Binlog,
  origin: Origin,
  target: BinlogPosition,
): Promise<Move> {
  const from = usablePosition(origin);
  const file = await earlierFile(binlog, from, target.file);
  let attempt = await attemptFrom(binlog, origin, target, file, !from);
  // Older files may have a table's CREATE or a transaction's XA PREPARE, and are read only if so.
  if (!attempt.schemas || attempt.refusal || attempt.relearns) {
    const oldest = await binlog.oldestReadableFile();
    if (from || oldest !== file) attempt = await attemptFrom(binlog, origin, target, oldest, true);
  }
  if (attempt.refusal) throw attempt.refusal;

  const { survey, schemas } = attempt;
  const prepared = survey.prepared?.length ? survey.prepared : undefined;
  const position = { ...origin.saved?.position, binlog: { ...target, prepared } };
  const warnings = [...warningsOf(origin, survey), ...booleanWarnings(binlog, origin, attempt)];
  return { ...totalsOf(binlog, survey), checkpoint: { position, schemas }, warnings };
}

/** To a checkpoint that was saved before, and that this server can carry on from. */
export async function returnTo(
  binlog: Binlog,
  origin: Origin,
  checkpoint: MysqlCheckpoint,
): Promise<Move> {
  const target = checkpoint.position.binlog;
  const saved = usablePosition(origin);
  const file = await earlierFile(binlog, saved, await binlog.fileOf(target));
  const survey = await Survey.take(binlog, { file, end: binlog.end, target, saved, anchors: [] });
  return { ...totalsOf(binlog, survey), checkpoint, warnings: warningsOf(origin, survey) };
}

async function attemptFrom(
  known: Binlog,
  origin: Origin,
  target: BinlogPosition,
  file: string,
  asksServer: boolean,
): Promise<Attempt> {
  const { server, context } = known;
  const saved = usablePosition(origin);
  const previous = new Catalog(server.traits, origin.saved?.schemas);
  const today = asksServer
    ? (await learnCatalog(server, context.filter, previous)).catalog
    : undefined;
  // DDL that got in while the tables were read has to be among what is surveyed.
  const binlog = today ? await Binlog.open(context) : known;
  const isForward = !today && saved !== undefined && isAtOrBefore(binlog, saved, target);
  const survey = await Survey.take(binlog, {
    file,
    end: isForward ? target : binlog.end,
    target: { ...target, byGtid: false },
    saved,
    anchors: saved ? anchorsUpTo(origin.saved!) : [],
  });
  if (today) survey.after.push({ kind: 'anchor', position: target, schemas: today.state() });
  const schemas = tablesAtTarget(server.traits, survey.before, survey.after);
  if (!schemas) return { survey, schemas };
  return { survey, schemas, ...(await rehearse(binlog, survey, schemas, saved !== undefined)) };
}

/** Across a gap in the binlog, DDL is missing, so the saved tables say nothing about the target. */
export function usablePosition({ saved, refusal }: Origin): BinlogPosition | undefined {
  return refusal ? undefined : saved?.position.binlog;
}

function anchorsUpTo({ position, schemas }: MysqlCheckpoint): Anchor[] {
  return [{ position: position.binlog, schemas }, ...anchorsOf(schemas)].reverse();
}

async function earlierFile(
  binlog: Binlog,
  position: BinlogPosition | undefined,
  file: string,
): Promise<string> {
  const other = position ? await binlog.fileOf(position) : file;
  return binlog.indexOf(other) < binlog.indexOf(file) ? other : file;
}

function isAtOrBefore(binlog: Binlog, saved: BinlogPosition, target: BinlogPosition): boolean {
  const { server } = binlog;
  // The part that was delivered is repeated if the target is just before it.
  if (saved.partial) return false;
  if (!binlog.goesByGtid(saved)) return binlog.bytesBetween(saved, target)! >= 0;
  return target.byGtid && server.gtidSet(saved.gtids).minus(server.gtidSet(target.gtids)) === '';
}

function totalsOf(
  { server }: Binlog,
  { repeated, skipped, ahead }: Survey,
): Omit<Move, 'checkpoint' | 'warnings'> {
  return {
    server: server.toString(),
    repeated: repeated.total(),
    skipped: skipped.total(),
    ahead: ahead.total(),
  };
}

function warningsOf({ refusal }: Origin, { prepared = [], fault }: Survey): Advice[] {
  const warnings: Advice[] = [];
  if (refusal) {
    warnings.push({
      problem: `${refusal.problem} So what this move skips or repeats cannot be told.`,
      remedy: 'Copies may differ from the source afterwards: reload them with `tailrace snapshot`.',
    });
  }
  if (prepared.length > 0) {
    warnings.push({
      problem: `XA transactions that are prepared before the target and undecided there: ${prepared.length}. Each is delivered where it commits.`,
    });
  }
  if (fault) {
    warnings.push({
      problem: `Capture will stop at ${describeLocation(fault.start)}, where the binlog has ${fault.what}.`,
      remedy: `The position after it is ${describeLocation(fault.end)}.`,
    });
  }
  return warnings;
}

/** A BOOLEAN is a boolean if it is known from its DDL, and an int16 if from the server. */
function booleanWarnings({ context }: Binlog, { saved }: Origin, { outcome }: Attempt): Advice[] {
  const flipsIn = (table: TableDefinition): ColumnDefinition[] => {
    if (outcome?.whyUnknown(table) === NO_RECORD) return table.columns.filter(isDeclaredBoolean);
    const later = outcome?.table(table)?.columns.filter(({ type }) => type === 'tinyint') ?? [];
    return table.columns.filter((was) =>
      later.some(
        (is) =>
          is.name === was.name &&
          is.type === was.type &&
          isDeclaredBoolean(is) !== isDeclaredBoolean(was),
      ),
    );
  };
  const columns = (saved?.schemas.tables ?? [])
    .filter((table) => context.filter.captures(table))
    .flatMap((table) => flipsIn(table).map(({ name }) => `${tableId(table)}.${name}`));
  if (columns.length === 0) return [];
  const others = columns.length > 1 ? ` and ${columns.length - 1} more` : '';
  return [
    {
      problem: `The BOOLEAN column ${columns[0]}${others} will change between boolean and int16.`,
      remedy: 'To keep its type, choose a target after the DDL of its table.',
    },
  ];
}
