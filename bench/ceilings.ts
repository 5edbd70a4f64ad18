// What the servers can do for a client that does no work. No gateway can be faster than either.
import { once, type EventEmitter } from 'node:events';
import fs from 'node:fs';
import net, { type Socket } from 'node:net';
import path from 'node:path';
import type { KafkaCluster } from '../tools/servers/kafka.js';
import type { MysqlServer } from '../tools/servers/mysql.js';

interface LogPosition {
  file: string;
  offset: number;
}

const Command = { quit: 1, binlogDump: 0x12 };
const END_AT_THE_END = 1;
/** An EOF packet, or the OK packet that stands for one. */
const ENDS_IN_OK = /(?:050000..fe.{8}|070000..fe.{12})$/;

const PRODUCE = { apiKey: 0, version: 7 };
/** A broker remembers this many batches of an idempotent producer. */
const MOST_IN_FLIGHT = 5;
const BATCH_PREFIX = 12;

export async function endOfLog(mysql: MysqlServer): Promise<LogPosition> {
  const last = (await mysql.sql('SHOW BINARY LOGS')).at(-1)!;
  return { file: last.Log_name as string, offset: Number(last.File_size) };
}

/** Milliseconds to receive the binlog from here on, and drop it. */
export function timeLogRead(mysql: MysqlServer, { file, offset }: LogPosition): Promise<number> {
  const fields = Buffer.alloc(10);
  fields.writeUInt32LE(offset);
  fields.writeUInt16LE(END_AT_THE_END, 4);
  return timeAnswers(mysql, packet(Command.binlogDump, fields, Buffer.from(file)));
}

/** The same, for the rows of these tables. */
export function timeTableRead(mysql: MysqlServer, tables: readonly string[]): Promise<number> {
  const sql = tables.map((table) => `SELECT * FROM ${table}`).join(';');
  return timeAnswers(mysql, packet(Command.quit), sql);
}

/** The server hangs up after the command, which follows the SQL. */
async function timeAnswers(mysql: MysqlServer, command: Buffer, sql?: string): Promise<number> {
  const session = await mysql.connect('shop');
  await session.query(
    'SET @master_binlog_checksum = @@GLOBAL.binlog_checksum, @mariadb_slave_capability = 4',
  );
  const { connection } = session as unknown as { connection: EventEmitter & { stream: Socket } };
  connection.on('error', () => {});
  const socket = connection.stream.removeAllListeners('data');
  let last: Buffer | undefined;
  socket.on('data', (chunk: Buffer) => (last = chunk));
  const startedAt = performance.now();
  // The driver never sees the answer.
  if (sql) session.query(sql).catch(() => {});
  socket.write(command);
  await once(socket, 'end');
  // An error would come quickly, and pass for a high rate.
  if (!last || !ENDS_IN_OK.test(last.toString('hex', Math.max(last.length - 11, 0))))
    throw new Error(`The server did not send it all: ${last?.subarray(-200).toString()}`);
  return performance.now() - startedAt;
}

function packet(command: number, ...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat([Buffer.of(0, 0, 0, 0, command), ...parts]);
  bytes.writeUIntLE(bytes.length - 4, 0, 3);
  return bytes;
}

/** The batches that these topics hold, as requests that would store them again. */
export function storedRequests(logDir: string, topics: string[]): Buffer[] {
  const partitions = fs.readdirSync(logDir).flatMap((folder) => {
    const [, topic = '', partition] = /^(.*)-(\d+)$/.exec(folder) ?? [];
    if (!topics.includes(topic)) return [];
    const batches = [...batchesIn(path.join(logDir, folder))];
    return [batches.map((batch) => produceRequest(topic, Number(partition), batch))];
  });
  const turns = Math.max(...partitions.map(({ length }) => length));
  return Array.from({ length: turns }, (_, turn) =>
    partitions.flatMap((all) => all[turn] ?? []),
  ).flat();
}

function* batchesIn(folder: string): Generator<Buffer> {
  const segments = fs.readdirSync(folder).filter((file) => file.endsWith('.log'));
  for (const segment of segments.sort()) {
    const log = fs.readFileSync(path.join(folder, segment));
    for (let at = 0; at < log.length;) {
      // The base offset is the broker's to give, and outside the checksum.
      log.writeBigInt64BE(0n, at);
      yield log.subarray(at, (at += BATCH_PREFIX + log.readInt32BE(at + 8)));
    }
  }
}

function produceRequest(topic: string, partition: number, batch: Buffer): Buffer {
  const int = (size: number, value: number): Buffer => {
    const bytes = Buffer.alloc(size);
    bytes.writeIntBE(value, 0, size);
    return bytes;
  };
  const [noText, allReplicas, timeoutMs, one] = [int(2, -1), int(2, -1), int(4, 30_000), int(4, 1)];
  const header = [int(4, 0), int(2, PRODUCE.apiKey), int(2, PRODUCE.version), int(4, 0), noText];
  const target = [one, int(2, topic.length), Buffer.from(topic), one, int(4, partition)];
  const body = [noText, allReplicas, timeoutMs, ...target, int(4, batch.length), batch];
  const request = Buffer.concat([...header, ...body]);
  request.writeInt32BE(request.length - 4);
  return request;
}

/** Milliseconds until the broker has answered them all. The caller counts what it stored. */
export async function timeRequests(kafka: KafkaCluster, requests: Buffer[]): Promise<number> {
  const [host, port] = kafka.bootstrap.split(':');
  const socket = net.connect({ host, port: Number(port), noDelay: true });
  await once(socket, 'connect');
  const startedAt = performance.now();
  const unsent = requests.values();
  const sendNext = (): void => {
    const { value } = unsent.next();
    if (value) socket.write(value);
  };
  for (let i = 0; i < MOST_IN_FLIGHT; i++) sendNext();
  let unanswered = requests.length;
  let replies = Buffer.alloc(0);
  for await (const chunk of socket) {
    replies = Buffer.concat([replies, chunk as Buffer]);
    while (replies.length >= 4 && replies.length >= 4 + replies.readInt32BE()) {
      replies = replies.subarray(4 + replies.readInt32BE());
      unanswered--;
      sendNext();
    }
    if (unanswered === 0) break;
  }
  return performance.now() - startedAt;
}
