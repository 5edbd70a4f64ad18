import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { FatalError } from '../../src/errors.js';
import { FileStore } from '../../src/state/file-store.js';
import { tempDir } from '../../tools/support/cleanup.js';

const checkpoint = { position: { file: 'binlog.000002', pos: 4 }, schemas: { 'shop.é': ['id'] } };

let dir;
beforeEach(() => {
  dir = tempDir('state');
});

function storeOf(pipeline = 't', directory = dir) {
  const store = new FileStore({ pipeline, offsetFile: path.join(directory, 'offsets.dat') });
  onTestFinished(() => store.close());
  return store;
}

async function saved(value = checkpoint, store = storeOf()) {
  await store.acquire();
  await store.save(value);
  return store;
}

const filesLike = (part) =>
  fs
    .readdirSync(dir)
    .filter((name) => name.includes(part))
    .map((name) => path.join(dir, name));
const fileLike = (part) => filesLike(part)[0];
const edit = (file, change) => fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));

test('a first run finds nothing and creates nothing', async () => {
  expect(await storeOf('t', path.join(dir, 'new')).load()).toBeUndefined();
  expect(fs.readdirSync(dir)).toEqual([]);
});

test('what is saved is loaded, from private files in a new directory', async () => {
  dir = path.join(dir, 'a/b');
  await saved();
  expect(await storeOf().load()).toEqual(checkpoint);
  const modes = [dir, ...filesLike('')].map((file) => fs.statSync(file).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
});

test('format 1 always loads', async () => {
  expect(await storeOf('shop', path.join(import.meta.dirname, 'version-1')).load()).toEqual({
    position: { file: 'binlog.000007', pos: 1234 },
    schemas: { tables: [{ name: 'café', columns: ['id'] }] },
  });
});

test('pipelines share a directory, whatever their names', async () => {
  const names = ['t', 't.schemas', '../t'];
  for (const name of names) await saved({ position: name, schemas: name }, storeOf(name));
  for (const name of names) {
    expect(await storeOf(name).load()).toEqual({ position: name, schemas: name });
  }
  expect(filesLike('checkpoint')).toHaveLength(3);
});

test('schemas are written only when they are another object, also after a load', async () => {
  await (await saved()).close();
  const { ino } = fs.statSync(fileLike('schemas'));
  const store = storeOf();
  const { schemas } = await store.load();
  await saved({ position: 2, schemas }, store);
  expect(fs.statSync(fileLike('schemas')).ino).toBe(ino);

  await store.save({ position: 3, schemas: { changed: true } });
  expect(filesLike('schemas')).toHaveLength(1);
  expect(await storeOf().load()).toEqual({ position: 3, schemas: { changed: true } });
});

test('loaded schemas that another writer has replaced since are written again', async () => {
  const first = await saved();
  const second = storeOf();
  const loaded = await second.load();
  await first.save({ position: 2, schemas: 'newer' });
  await first.close();
  await saved(loaded, second);
  expect(await storeOf().load()).toEqual(checkpoint);
});

describe('never a fresh start', () => {
  const damage = {
    emptied: (file) => edit(file, () => ''),
    truncated: (file) => edit(file, (text) => text.slice(0, -9)),
    altered: (file) => edit(file, (text) => text.replace(/"(pos|id)"/, '"x"')),
    replaced: (file) => edit(file, () => 'null'),
    deleted: (file) => fs.rmSync(file),
  };
  const cases = Object.keys(damage).flatMap((how) => [
    ['checkpoint', how],
    ['schemas', how],
  ]);

  test.each(cases)('%s %s', async (part, how) => {
    await saved();
    damage[how](fileLike(part));
    const error = await storeOf()
      .load()
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(FatalError);
    expect(error.message).toMatch(/offsets.dat.* is damaged: .*Restore/);
  });

  test('schemas of another checkpoint', async () => {
    const store = await saved();
    const older = fs.readFileSync(fileLike('schemas'));
    await store.save({ position: 2, schemas: 'newer' });
    fs.writeFileSync(fileLike('schemas'), older);
    await expect(storeOf().load()).rejects.toThrow('belongs to another checkpoint');
  });

  test('a newer format', async () => {
    await saved();
    edit(fileLike('checkpoint'), (text) => text.replace('"version":1', '"version":2'));
    await expect(storeOf().load()).rejects.toThrow(/format 2.*Run the newer Tailrace/);
  });

  test("another pipeline's state", async () => {
    await saved();
    fs.copyFileSync(fileLike('checkpoint'), storeOf('u').location);
    await expect(storeOf('u').load()).rejects.toThrow('belongs to topic.prefix t, not u');
  });
});

test('a first save that stopped before its checkpoint leaves a first run', async () => {
  const store = storeOf();
  const obstacle = `${store.location}.tmp`;
  fs.mkdirSync(obstacle);
  await expect(saved(checkpoint, store)).rejects.toThrow('Cannot save the state');
  expect(filesLike('schemas')).toHaveLength(1);
  expect(await storeOf().load()).toBeUndefined();
});

test('a place that cannot hold state is an error that names the key', async () => {
  fs.writeFileSync(path.join(dir, 'file'), '');
  const store = storeOf('t', path.join(dir, 'file/below'));
  await expect(store.acquire()).rejects.toThrow(/Cannot lock .*offset.storage.file.filename/);
});

test('only the holder of the lock may save', async () => {
  await expect(storeOf().save(checkpoint)).rejects.toThrow('not acquired');
  const first = await saved();
  await expect(storeOf().acquire()).rejects.toThrow(`Another Tailrace (process ${process.pid} `);
  await first.close();
  await storeOf().acquire();
});
