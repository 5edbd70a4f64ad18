// How each printer spells the text of a JSON string, as tables for json-string.ts.

/** The last ASCII character that any dialect escapes. */
const BACKSLASH = 0x5c;

/** In a dialect's table, for a byte that starts a character which is written as \uXXXX. */
export const AS_CODE_UNITS = 0;

/** Printers agree on what JSON means but not on its spelling, and consumers compare bytes. */
export interface JsonDialect {
  /** What opens and closes a string, as a word. */
  readonly quote: number;
  readonly quoteSize: number;
  /** For each byte, the word that stands for it, and how much of the word counts. */
  readonly spellings: Int32Array;
  readonly sizes: Uint8Array;
  /** The largest of those sizes. */
  readonly growth: number;
  /** Of every control character, also those that are too long for a word. */
  readonly controls: readonly string[];
}

function dialectOf(
  quote: string,
  escape: (text: string) => string,
  escapesSurrogates: boolean,
): JsonDialect {
  const ascii = Array.from({ length: BACKSLASH + 1 }, (_, code) =>
    escape(String.fromCharCode(code)),
  );
  const spellings = new Int32Array(256).map((_, byte) => byte);
  spellings.set(ascii.map((text) => (text.length > 4 ? AS_CODE_UNITS : wordOf(text))));
  if (escapesSurrogates) spellings.fill(AS_CODE_UNITS, 0xf0)[0xed] = AS_CODE_UNITS;
  return {
    quote: wordOf(quote),
    quoteSize: quote.length,
    spellings,
    sizes: new Uint8Array(256).map((_, byte) => ascii[byte]?.length ?? 1),
    growth: ascii[BACKSLASH]!.length,
    controls: ascii.slice(0, 0x20),
  };
}

/** Up to four ASCII characters, the first lowest. */
function wordOf(text: string): number {
  return text === '' ? 0 : text.charCodeAt(0) | (wordOf(text.slice(1)) << 8);
}

function escapeAsMysql(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function escapeAsConnect(text: string): string {
  return escapeAsMysql(text).replace(/\\u(....)|\\./g, (escape, hex?: string) =>
    hex ? `\\u${hex.toUpperCase()}` : escape,
  );
}

/** Kafka Connect's. A key spelt any other way would hash to another partition than Debezium's. */
export const CONNECT_JSON = dialectOf('"', escapeAsConnect, true);

export const MYSQL_JSON = dialectOf('"', escapeAsMysql, false);

/** A string of a MySQL document, which is itself the text of one of Connect's strings. */
export const MYSQL_JSON_IN_CONNECT = dialectOf(
  escapeAsConnect('"'),
  (text) => escapeAsConnect(escapeAsMysql(text)),
  true,
);
