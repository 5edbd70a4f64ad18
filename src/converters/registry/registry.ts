import { FatalError } from '../../errors.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { RecordPart } from '../converter.js';
import { Refusal } from './http.js';
import type { SubjectStrategy } from './options.js';

export interface Subject {
  readonly name: string;
  /** Only Apicurio has groups. */
  readonly group?: string;
}

export interface Version {
  readonly id: number;
  readonly schema: string;
}

/** One part's view of a registry. Look-ups give undefined for what is not there. */
export interface Registry {
  readonly url: string;
  /** Where ids come from: registering, an equal version, or the latest version. */
  readonly mode: 'register' | 'find' | 'latest';
  /** The key that turns registering on. */
  readonly registerKey: string;
  readonly idBytes: number;
  /** `record` is the schema's full name, if it is a record's. */
  subjectOf(topic: string, record: string | undefined): Subject;
  register(subject: Subject, schema: string): Promise<number | undefined>;
  find(subject: Subject, schema: string): Promise<number | undefined>;
  latest(subject: Subject): Promise<Version | undefined>;
}

export function modeOf(options: { autoRegister: boolean; useLatest: boolean }): Registry['mode'] {
  return options.autoRegister ? 'register' : options.useLatest ? 'latest' : 'find';
}

export function subjectName(
  strategy: SubjectStrategy,
  topic: string,
  part: RecordPart,
  record: string | undefined,
): string {
  if (strategy === 'topic-part') return `${topic}-${part}`;
  if (strategy === 'topic') return topic;
  if (record !== undefined) return strategy === 'record' ? record : `${topic}-${record}`;
  throw new FatalError(
    `The subject strategy needs a record's name, and the ${part}s of ${topic} are not records.`,
    'Name subjects after topics instead.',
  );
}

/** What starts each message: a zero, then the id. */
export function framing({ idBytes }: Registry, id: number): Buffer {
  const bytes = Buffer.alloc(1 + idBytes);
  const size = Math.min(idBytes, 6);
  bytes.writeUIntBE(id, bytes.length - size, size);
  return bytes;
}

/** Runs `findId`, and explains a refusal or a missing version to the operator. */
export async function requireId(
  registry: Registry,
  subject: Subject,
  { origin }: ChangeRecord,
  findId: () => Promise<number | undefined>,
): Promise<number> {
  const name = subject.group === undefined ? subject.name : `${subject.group}/${subject.name}`;
  const cause = origin.ddl === undefined ? '' : ` The table was last changed by: ${origin.ddl}.`;
  const id = await findId().catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    throw new FatalError(
      `The registry rejected the schema for the subject ${name}: ${error.message}.${cause}`,
      "Nothing is lost: if it is incompatible, relax the subject's compatibility level and start again.",
    );
  });
  if (id !== undefined) return id;
  if (registry.mode === 'register') {
    throw new FatalError(`There is no schema registry at ${registry.url}.`, 'Check its URL.');
  }
  const versions = registry.mode === 'latest' ? 'The latest version' : 'No version';
  const verdict = registry.mode === 'latest' ? 'is missing, or does not fit' : 'fits';
  throw new FatalError(
    `${versions} of the subject ${name} ${verdict} the records.${cause}`,
    `Nothing is lost: register their schema, or set ${registry.registerKey}=true, and start again.`,
  );
}
