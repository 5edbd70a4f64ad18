// The schemas of thousands of tables are megabytes of text that says much the same again and again.
import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import { damaged } from '../format.js';

export function pack(text: string): Promise<Buffer> {
  return promisify(gzip)(text, { level: constants.Z_BEST_SPEED });
}

export async function unpack(bytes: Buffer, location: string): Promise<string> {
  try {
    return (await promisify(gunzip)(bytes)).toString();
  } catch {
    throw damaged(location, 'its schemas are incomplete or altered');
  }
}
