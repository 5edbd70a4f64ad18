import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Reply } from './route.js';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

/** Trusted types with no policy make the browser refuse any string as markup. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const manifest = createRequire(import.meta.url).resolve('tailrace/package.json');
const BUILT = new URL('dist/src/monitor/', pathToFileURL(manifest));

export async function fileReply(name: string): Promise<Reply> {
  return {
    status: 200,
    contentType: `${TYPES[extname(name)]}; charset=utf-8`,
    headers: { 'Content-Security-Policy': POLICY },
    body: await readFile(new URL(name, BUILT), 'utf8'),
  };
}
