import type { TableName } from '../schema/definitions.js';

export function quoteName(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

export function quoteTable({ database, name }: TableName): string {
  return `${quoteName(database)}.${quoteName(name)}`;
}

/** A string literal that means the same under every sql_mode. */
export function textLiteral(text: string): string {
  return `_utf8mb4 x'${Buffer.from(text).toString('hex')}'`;
}

/** For information_schema: in its own character set, so that the server can use its index. */
export function nameLiteral(name: string): string {
  return textLiteral(name).replace('_utf8mb4', '_utf8');
}

/** As filters and messages spell it. */
export function tableId({ database, name }: TableName): string {
  return `${database}.${name}`;
}

/** Unlike `tableId`, never the same for two tables. */
export function tableKey({ database, name }: TableName): string {
  return `${database}\0${name}`;
}
