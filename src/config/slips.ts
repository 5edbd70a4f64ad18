// Habits from other file formats. Each leaves a valid name or pattern that matches nothing, which
// in a list of what to hide would leak data.

const HABITS = {
  value: { comment: /\s#/, quotes: /^\s*["'“‘]|["'”’]\s*$/ },
  // Its items may be such as `Order #:number` or `Size 12"`, and have no escape.
  list: { comment: /\s#\s*[^\s:,]/, quotes: /^\s*["'“‘]/ },
  names: { comment: /\s#/, quotes: /(?:^|,)\s*["'“‘]/ },
};

/** Throws the remedy if the text has quotes around it or a comment after it. */
export function assertBare(written: string, kind: keyof typeof HABITS = 'value'): void {
  const { comment, quotes } = HABITS[kind];
  if (comment.test(written)) throw new Error('a comment must have a line of its own');
  if (quotes.test(written)) throw new Error('write it without quotes');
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
