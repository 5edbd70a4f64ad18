import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../../tools/support/cleanup.js';
import { describeStore } from './suite/suite.js';

const FILENAME = 'debezium.source.offset.storage.file.filename';

async function start() {
  const dir = tempDir('state');
  const fileOf = (pipeline, part) => {
    const stem = `o.tailrace-${pipeline}.${part === 'head' ? 'checkpoint' : 'schemas'}`;
    return path.join(
      dir,
      fs.readdirSync(dir).find((name) => name.startsWith(stem)),
    );
  };
  return {
    properties: () => ({ [FILENAME]: path.join(dir, 'o') }),
    remove: async (pipeline, part) => fs.rmSync(fileOf(pipeline, part)),
    async rewriteHead(pipeline, edit) {
      const file = fileOf(pipeline, 'head');
      fs.writeFileSync(file, edit(fs.readFileSync(file, 'utf8')));
    },
    schemasVersion: async (pipeline) => fs.statSync(fileOf(pipeline, 'schemas')).mtimeMs,
    async stop() {},
  };
}

describeStore('files', start, {
  isShared: false,
  more({ open }) {
    test('a check leaves nothing behind, and finds a place that cannot be written', async () => {
      const dir = tempDir('state');
      await (await open({ [FILENAME]: path.join(dir, 'new/o') })).check();
      expect(fs.readdirSync(dir)).toEqual([]);
      fs.writeFileSync(path.join(dir, 'file'), '');
      const store = await open({ [FILENAME]: path.join(dir, 'file/o') });
      await expect(store.check()).rejects.toThrow(/Cannot write the state .*file\.filename/);
    });
  },
});
