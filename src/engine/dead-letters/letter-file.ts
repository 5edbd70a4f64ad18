import { type FileHandle, open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { text } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import { FatalError, messageOf } from '../../errors.js';
import { makeDirectory, PRIVATE_FILE, syncDirectory } from '../../state/durable-files.js';
import { defineSink } from '../sink.js';

const NEWLINE = Buffer.from('\n');

const options = defineOptions({
  title: 'Dead letters to a `file`',
  prefix: 'tailrace.dead.letter.file.',
  options: {
    path: {
      key: 'path',
      type: text,
      required: true,
      doc: 'The file that gets one line of JSON a letter; it may be moved away at any time.',
    },
  },
});

export default defineSink({
  options,
  create(values) {
    const path = resolve(values.path);
    return {
      limits: { deliveryTimeoutMs: 30_000 },
      async open() {
        await append(path, []).catch((error: unknown) => {
          throw new FatalError(
            `Cannot write dead letters to ${path}: ${messageOf(error)}.`,
            `Set ${options.prefix}path to a file on a writable volume.`,
          );
        });
      },
      async send(messages) {
        await append(
          path,
          messages.flatMap(({ value }) => [value!, NEWLINE]),
        );
        return [];
      },
      async close() {},
    };
  },
});

/** Opens the file anew each time, so that it can be rotated. */
async function append(path: string, pieces: Buffer[]): Promise<void> {
  await makeDirectory(dirname(path));
  const file = await open(path, 'a+', PRIVATE_FILE);
  try {
    if (pieces.length === 0) return;
    const start = (await endsMidLine(file)) ? [NEWLINE] : [];
    await file.appendFile(Buffer.concat([...start, ...pieces]));
    await file.sync();
  } finally {
    await file.close();
  }
  await syncDirectory(dirname(path));
}

/** A crash or a full disk can leave half a line, which must not swallow the next one. */
async function endsMidLine(file: FileHandle): Promise<boolean> {
  const { size } = await file.stat();
  if (size === 0) return false;
  const { buffer } = await file.read(Buffer.alloc(1), 0, 1, size - 1);
  return !buffer.equals(NEWLINE);
}
