import { randomUUID } from 'node:crypto';
import {
  access,
  constants,
  type FileHandle,
  open,
  readdir,
  readFile,
  rm,
  stat,
} from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { FatalError, messageOf } from '../errors.js';
import {
  makeDirectory,
  PRIVATE_FILE,
  readIfPresent,
  replaceFile,
  TEMPORARY_SUFFIX,
  unlessMissing,
} from './durable-files.js';
import { damaged, decodeHead, decodeSchemas, encodeHead, encodeSchemas } from './format.js';
import { type Checkpoint, LIFELONG_LEASE, type StateStore, type StoreWarning } from './store.js';

interface FileStoreOptions {
  /** Absolute: Debezium's offset file, after which ours are named. It is never written. */
  readonly offsetFile: string;
  readonly pipeline: string;
}

const SCHEMAS_SUFFIX = /^\.schemas-[0-9a-f]{16}\.json(?:\.tmp)?$/;

export class FileStore implements StateStore {
  readonly location: string;
  readonly isShared = false;
  readonly lease = LIFELONG_LEASE;
  private readonly stem: string;
  private lock: FileHandle | undefined;
  private saved: { readonly schemas: unknown; readonly checksum: string } | undefined;
  /** At first, those of a process that was killed. */
  private hasLeftovers = true;

  constructor(private readonly options: FileStoreOptions) {
    // Encoded, since the prefix is the user's text.
    this.stem = `${options.offsetFile}.tailrace-${encodeURIComponent(options.pipeline)}`;
    this.location = `${this.stem}.checkpoint.json`;
  }

  load(): Promise<Checkpoint | undefined> {
    return this.explaining('read', async () => {
      let text = await readIfPresent(this.location);
      if (text === undefined && (await this.isFirstRun())) return undefined;
      text ??= await readFile(this.location, 'utf8');
      for (;;) {
        const head = decodeHead(text, this.location, this.options.pipeline);
        const path = this.schemasFile(head.schemas);
        const schemasText = await readIfPresent(path);
        if (schemasText !== undefined) {
          const schemas = decodeSchemas(schemasText, path, head);
          this.saved = { schemas, checksum: head.schemas };
          return { position: head.position, schemas };
        }
        // A running writer may have moved on between the two reads.
        const again: string = await readFile(this.location, 'utf8');
        if (again === text) throw damaged(this.location, `its schemas, ${path}, are missing`);
        text = again;
      }
    });
  }

  acquire(): Promise<void> {
    return this.explaining('lock', async () => {
      if (this.lock) return;
      const { tryLock } = await import('fs-native-extensions');
      await makeDirectory(dirname(this.stem));
      // Never deleted: two processes could then each lock a file of this name.
      const path = `${this.stem}.lock`;
      const file = await open(path, 'a+', PRIVATE_FILE);
      try {
        if (!tryLock(file.fd)) throw this.inUse(await file.readFile('utf8').catch(() => ''));
        await file.truncate();
        await file.write(`process ${process.pid} on ${hostname()}`);
      } catch (error) {
        await file.close();
        throw error;
      }
      this.lock = file;
      // Another writer may have removed the schemas that an earlier `load` saw.
      if (this.saved && !(await unlessMissing(stat(this.schemasFile(this.saved.checksum))))) {
        this.saved = undefined;
      }
    });
  }

  async save({ position, schemas }: Checkpoint): Promise<void> {
    if (!this.lock) throw new Error('The state store was not acquired.');
    await this.explaining('save', async () => {
      const { pipeline } = this.options;
      const checksum =
        this.saved && this.saved.schemas === schemas
          ? this.saved.checksum
          : await this.writeSchemas(schemas);
      await replaceFile(this.location, encodeHead({ pipeline, position, schemas: checksum }).text);
      this.saved = { schemas, checksum };
      if (this.hasLeftovers) await this.removeAllBut(this.schemasFile(checksum));
    });
  }

  check(): Promise<StoreWarning[]> {
    return this.explaining('write', async () => {
      // The nearest directory that exists, so that a check leaves nothing behind.
      let directory = dirname(this.stem);
      while (!(await unlessMissing(stat(directory)))) directory = dirname(directory);
      const probe = join(directory, `.tailrace-check-${randomUUID()}`);
      try {
        await replaceFile(probe, this.options.pipeline);
      } finally {
        for (const path of [probe, probe + TEMPORARY_SUFFIX]) await rm(path, { force: true });
      }
      await unlessMissing(access(`${this.stem}.lock`, constants.W_OK));
      return [];
    });
  }

  async close(): Promise<void> {
    const { lock } = this;
    this.lock = undefined;
    await lock?.close();
  }

  private async writeSchemas(schemas: unknown): Promise<string> {
    const { text, checksum } = encodeSchemas(schemas);
    this.hasLeftovers = true;
    // Schemas without a head mean that the head was lost, unless this marks a first save.
    if (!(await unlessMissing(stat(this.location)))) await replaceFile(this.firstSaveMarker, '');
    await replaceFile(this.schemasFile(checksum), text);
    return checksum;
  }

  private async removeAllBut(schemasFile: string): Promise<void> {
    const outdated = (await this.schemasFiles()).filter((other) => other !== schemasFile);
    for (const path of [this.firstSaveMarker, ...outdated]) await rm(path, { force: true });
    this.hasLeftovers = false;
  }

  private get firstSaveMarker(): string {
    return `${this.stem}.first-save`;
  }

  private schemasFile(checksum: string): string {
    return `${this.stem}.schemas-${checksum.slice(0, 16)}.json`;
  }

  private async schemasFiles(): Promise<string[]> {
    const [directory, stem] = [dirname(this.stem), basename(this.stem)];
    return ((await unlessMissing(readdir(directory))) ?? [])
      .filter((name) => name.startsWith(stem) && SCHEMAS_SUFFIX.test(name.slice(stem.length)))
      .map((name) => join(directory, name));
  }

  /** Asked when no head was found. Throws if something shows that there was an earlier run. */
  private async isFirstRun(): Promise<boolean> {
    // In this order, a first save that is running meanwhile cannot look like a lost head.
    const [orphan] = await this.schemasFiles();
    const marked = await unlessMissing(stat(this.firstSaveMarker));
    if (await unlessMissing(stat(this.location))) return false;
    if (orphan && !marked) throw damaged(orphan, `its checkpoint, ${this.location}, is missing`);
    return true;
  }

  private inUse(holder: string): FatalError {
    return new FatalError(
      `Another Tailrace${holder && ` (${holder})`} is using the state in ${this.location}.`,
      'Stop it first: a pipeline has one writer. The lock ends with its process.',
    );
  }

  private async explaining<T>(verb: string, operation: () => Promise<T>): Promise<T> {
    try {
      return await operation();
    } catch (error) {
      if (error instanceof FatalError || !(error instanceof Error && 'code' in error)) throw error;
      throw new FatalError(
        `Cannot ${verb} the state in ${this.location}: ${messageOf(error)}.`,
        'debezium.source.offset.storage.file.filename must be in a directory that has free ' +
          'space and that this user can read and write.',
        { cause: error },
      );
    }
  }
}
