import { createHash } from 'node:crypto';
import { FatalError } from '../errors.js';

// What every store keeps: a small head, replaced on each save, which names the larger schemas
// document by its checksum. A store writes new schemas first and drops the old ones last, so
// replacing the head is the one step that commits a checkpoint.

const VERSION = 1;

interface Head {
  readonly pipeline: string;
  readonly position: unknown;
  /** The checksum of the schemas document. */
  readonly schemas: string;
}

export interface StateDocument {
  readonly text: string;
  readonly checksum: string;
}

export function encodeHead(head: Head): StateDocument {
  return encode('checkpoint', head);
}

export function encodeSchemas(schemas: unknown): StateDocument {
  return encode('schemas', { schemas });
}

/** `location` names the document in messages. */
export function decodeHead(text: string, location: string, pipeline: string): Head {
  const head = decode('checkpoint', text, location).data as Head;
  if (head.pipeline === pipeline) return head;
  throw new FatalError(
    `The state in ${location} belongs to topic.prefix ${head.pipeline}, not ${pipeline}.`,
    'Put back the state of this pipeline, or give each pipeline a place of its own.',
  );
}

export function decodeSchemas(text: string, location: string, head: Head): unknown {
  const { data, checksum } = decode('schemas', text, location);
  if (checksum !== head.schemas) throw damaged(location, 'it belongs to another checkpoint');
  return (data as { schemas: unknown }).schemas;
}

export function damaged(location: string, reason: string): FatalError {
  return new FatalError(
    `The state in ${location} is damaged: ${reason}.`,
    "Restore all of the pipeline's state from one backup, or delete all of it to start again " +
      'as on a first run, which misses the deletes made since, or from where `tailrace position ' +
      'set` then says. After a move from Debezium, also set tailrace.takeover.enabled=false.',
  );
}

function encode(kind: string, data: object): StateDocument {
  const json = JSON.stringify(data);
  const checksum = checksumOf(json);
  const text = `{"tailrace":"${kind}","version":${VERSION},"sha256":"${checksum}","data":${json}}\n`;
  return { text, checksum };
}

function decode(kind: string, text: string, location: string): { data: unknown; checksum: string } {
  let document: { tailrace?: unknown; version?: unknown; sha256?: unknown; data?: unknown } | null;
  try {
    document = JSON.parse(text) as typeof document;
  } catch {
    throw damaged(location, text === '' ? 'it is empty' : 'it is not valid JSON');
  }
  if (document?.tailrace !== kind) throw damaged(location, `it is not a Tailrace ${kind} document`);
  const { version, data, sha256 } = document;
  if (typeof version === 'number' && version > VERSION) {
    throw new FatalError(
      `The state in ${location} has format ${version}, and this Tailrace reads up to ${VERSION}.`,
      'Run the newer Tailrace that wrote it.',
    );
  }
  if (version !== VERSION) throw damaged(location, 'it has no valid version');
  const checksum = checksumOf(JSON.stringify(data ?? null));
  if (checksum !== sha256) throw damaged(location, 'its checksum does not match');
  return { data, checksum };
}

function checksumOf(json: string): string {
  return createHash('sha256').update(json).digest('hex');
}
