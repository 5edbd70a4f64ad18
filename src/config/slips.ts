// Habits from other file formats. Each leaves a valid name or pattern that matches nothing, which
// in a list of what to hide would leak data.

/** Throws the remedy if the text has quotes around it or a comment after it. */
export function assertBare(written: string): void {
  if (/\s#/.test(written)) throw new Error('a comment must have a line of its own');
  if (/^["'“‘]|["'”’]$/.test(written.trim())) throw new Error('write it without quotes');
}

/** The same for a list, whose items may be names such as `Order #` or `Size 12"`, and have no escape. */
export function assertBareList(written: string): void {
  if (/\s#\s*[^\s:,]|^\s*["'“‘]/.test(written)) assertBare(written);
}

const ESCAPE_OR_CLASS = /\\.|\[[^\]]*\]/g;
/** A name can have spaces, so only two whole `database.table.column` are certain to be two. */
const TWO_COLUMNS = /(?:\w\\?\.[^\s.]*){2}\s+(?:\w+\\?\.){2}/;

/** Throws the remedy if the text is several patterns with something other than commas between. */
export function assertOnePattern(written: string): void {
  if (written.replace(ESCAPE_OR_CLASS, '').includes(';')) {
    throw new Error('only a comma separates patterns; a semicolon in a name is written [;]');
  }
  if (TWO_COLUMNS.test(written)) throw new Error('a comma is missing between two patterns');
}
