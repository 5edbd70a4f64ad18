// Each difference that the comparison may find. docs/differences.md explains them all.
export const DELIBERATE = {
  'a statement would show an excluded column': /^extras\.late\.texts .*source\.query: .* → null$/,
  'the stored text of a zero date':
    /(zeros|parts) \S+ headers\.__tailrace\.stored\.\S+: undefined → /,
  'a zero date is never the column’s default':
    /zeros [rc]#1 \S+\.after\.dd: (11356|"2001-02-03Z") → /,
  'the marker is a value, not a default': /source\.snapshot: null → "false"$/,
  'one version is reported': /^structured.*source\.version: "3\.7/,
  'DDL has no row': / (CREATE|ALTER|RENAME|DROP) .*source\.row: \d+ → 0$/,
  'REAL is not narrowed': /late\.decimals \S+ \S+\.r\.type: "float" → "double"$/,
  'MariaDB: the position of the rows': /^mariadb\.\S+ [cud]#\d+ \S+source\.pos: /,
  'MariaDB: JSON is always text':
    /^mariadb\.late\.texts \S+ \S+\.j\.(name|version): \S+ → undefined$/,
  'MariaDB: comments only on request': /^mariadb.*(\.doc|\.comment): "(A note|All text)" → /,
  'a default that is printed in hex':
    /^mariadb.*(\.v\.default: undefined|\.v\.defaultValueExpression: null) → /,
  'tables are listed in the statement’s order':
    /source\.table: "copied,renamed" → "renamed,copied"/,
  'MariaDB: TRUNCATE is in no transaction': /^mariadb\S+ t#1 value\.payload\.transaction: /,
};
