// From the words of `tailrace snapshot` to a signal.
import { escapeRegExp } from '../../config/key-pattern.js';
import { FatalError } from '../../errors.js';

export interface SnapshotOptions {
  readonly where?: readonly string[];
  readonly blocking?: true;
  readonly surrogateKey?: string;
  readonly wait: boolean;
  readonly pause?: true;
  readonly resume?: true;
  readonly stop?: true;
  readonly watch?: true;
}

interface SignalMessage {
  readonly type: `${'execute' | 'stop' | 'pause' | 'resume'}-snapshot`;
  readonly data?: object;
}

const QUOTED_NAME = /^(?:`((?:[^`]|``)+)`|([^`.]+))\.(?:`((?:[^`]|``)+)`|([^`]+))$/;

/** `shop.orders`, also as SQL quotes it. */
export function tableName(word: string): string {
  const parts = QUOTED_NAME.exec(word)?.slice(1) as (string | undefined)[] | undefined;
  if (parts) return parts.flatMap((part) => part?.replaceAll('``', '`') ?? []).join('.');
  if (/^.+\..+$/s.test(word)) return word;
  const isVerb = /^(?:pause|resume|stop|watch)$/.test(word);
  throw new FatalError(
    `${JSON.stringify(word)} is not the whole name of a table.`,
    isVerb ? `Did you mean --${word}?` : 'Write database.table, such as shop.orders.',
  );
}

/** Undefined if the command only watches. */
export function signalFor(
  tables: readonly string[],
  { where, blocking, surrogateKey, pause, resume, stop, watch }: SnapshotOptions,
): SignalMessage | undefined {
  if (tables.length > 0 && (pause || resume || watch)) {
    throw new FatalError('--pause, --resume and --watch concern all backfills.', 'Name no table.');
  }
  if (watch) return undefined;
  if (pause || resume) return { type: pause ? 'pause-snapshot' : 'resume-snapshot' };
  const patterns = tables.map(escapeRegExp);
  if (stop) return { type: 'stop-snapshot', data: { 'data-collections': patterns } };
  if (tables.length === 0) {
    throw new FatalError('No table is named.', 'Name one, such as shop.orders, or pass --watch.');
  }
  if (where && where.length > 1) throw new FatalError('Give one --where, with AND or OR in it.');
  if (where?.[0]!.trim() === '' || surrogateKey?.trim() === '') {
    throw new FatalError('--where and --surrogate-key may not be empty.');
  }
  const data = {
    'data-collections': patterns,
    type: blocking ? 'blocking' : 'incremental',
    'additional-conditions': where?.map((filter) => ({ 'data-collection': '.*', filter })),
    'surrogate-key': surrogateKey,
  };
  return { type: 'execute-snapshot', data };
}
