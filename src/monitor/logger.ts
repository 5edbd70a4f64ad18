export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined>>;

/** Never give it a secret or a row value. */
export interface Logger {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
}
