// Random DDL over a few names, so that clauses often meet. The server refuses much of it.
import fc from 'fast-check';

const one = (list: string) => fc.constantFrom(...list.split('|'));
const sql = (texts: TemplateStringsArray, ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((values) => String.raw({ raw: texts }, ...values));
const rarely = (part: fc.Arbitrary<string>, odds = 3) =>
  fc.oneof({ arbitrary: fc.constant(''), weight: odds }, { arbitrary: part, weight: 1 });
const often = (arbitrary: fc.Arbitrary<string>, weight: number) => ({ arbitrary, weight });
const list = (part: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(', '));

export function statements(isMariadb: boolean) {
  const maria = (text: string) => (isMariadb ? text : '');
  const mysql = (text: string) => (isMariadb ? '' : text);
  const ifExists = rarely(fc.constant(maria('IF EXISTS')));
  const ifNotExists = rarely(fc.constant(maria('IF NOT EXISTS')));
  const table = one('t|t|t|t|d.t|`t`|u');
  const name = one('a|b|c|A|`b`|1e|é');
  const newName = one('a|b|f|g|h|`x y`|comment|period');
  const indexName = one('a|b|c|a_2|b_2|k|`PRIMARY`');
  const charset = one('latin1|utf8mb4|utf8|ascii|ucs2|binary|gbk|utf32');
  const encoding = rarely(
    fc.oneof(
      sql`${one('CHARSET|CHARACTER SET|CHAR SET')} ${charset}`,
      one(
        "ASCII|UNICODE|BYTE|BINARY|BINARY ASCII|COLLATE latin1_bin|COLLATE 'utf8_bin'|COLLATE binary",
      ),
    ),
    2,
  );
  const labels = list(
    one(`'a'|'b  '|'it''s'|"q"|'é'|'日'|'😀x'|'c\\\\d'|'e\\n'|0x4142|' f'|''|'?'`),
    3,
  );
  const type = fc.oneof(
    often(
      sql`${one('INT|TINYINT(1)|INT1|INT2|MIDDLEINT|INTEGER(5)|INT8')} ${rarely(one('UNSIGNED|ZEROFILL|SIGNED'))}`,
      3,
    ),
    one(
      'BOOL|SERIAL|BIT|BIT(9)|DEC|NUMERIC(5)|FIXED(7,2)|DECIMAL(0)|REAL|FLOAT(24)|FLOAT(25)|FLOAT(30,2)|DOUBLE PRECISION|FLOAT8',
    ),
    one(
      'DATE|TIME(3)|DATETIME(6)|YEAR|TIMESTAMP|TIMESTAMP(2)|TIMESTAMP NULL|TIMESTAMP DEFAULT NOW()|DATETIME ON UPDATE LOCALTIME',
    ),
    often(
      sql`${one('CHAR|CHAR(9)|VARCHAR(2)|CHAR VARYING(20)|VARCHAR(900)|VARCHAR(20000)|VARCHAR(70000)|TINYTEXT|TEXT|TEXT(70)|TEXT(30000)|MEDIUMTEXT|LONG|LONG VARCHAR')} ${encoding}`,
      3,
    ),
    one(
      'NCHAR(2)|NATIONAL CHAR VARYING(4)|NVARCHAR(3)|BINARY|VARBINARY(5)|VARBINARY(70000)|BLOB|BLOB(255)|BLOB(256)|LONG VARBINARY|JSON|POINT|GEOMETRYCOLLECTION' +
        maria(
          '|UUID|INET6|TEXT COMPRESSED|NUMBER|NUMBER(4)|VARCHAR2(5)|RAW(3)|CLOB|mariadb_schema.date',
        ),
    ),
    sql`${one('ENUM|SET')}(${labels}) ${encoding}`,
  );
  const attribute = rarely(
    one(
      "NOT NULL|NOT NULL|NULL|UNIQUE|UNIQUE KEY|KEY|AUTO_INCREMENT UNIQUE|SERIAL DEFAULT VALUE|DEFAULT NULL|DEFAULT '1'|DEFAULT -.5|DEFAULT (1 + 1)|COMMENT 'a,)'|/*!50100 NOT NULL */|/*!999999 NOT NULL */|/*M! NOT NULL */|INVISIBLE|AS (1) VIRTUAL|AS (2) STORED|CHECK (1 = 1)|REFERENCES p.parent (id) ON DELETE CASCADE|-- note\n",
    ),
    2,
  );
  const definition = sql`${type} ${attribute} ${rarely(attribute)}`;
  const parts = list(sql`${name}${rarely(one('(2)| DESC'), 5)}`, 2);
  const index = fc.oneof(
    sql`${rarely(one('CONSTRAINT|CONSTRAINT k'))} UNIQUE ${rarely(indexName)} (${parts}) ${rarely(one('USING HASH|USING BTREE'))}`,
    sql`KEY ${ifNotExists} ${rarely(indexName)} (${parts})`,
    sql`PRIMARY KEY (${parts})`,
    sql`${rarely(one('CONSTRAINT k'))} FOREIGN KEY ${rarely(indexName)} (${name}) REFERENCES p.parent (id)`,
    one('CHECK (1 < 2)' + mysql('|UNIQUE ((a + 1))|KEY ((a + 2), b)')),
  );
  const option = fc.oneof(
    sql`${one('CHARSET|DEFAULT CHARACTER SET =')} ${charset}`,
    one(
      "COLLATE latin1_bin|ENGINE=MyISAM|ENGINE InnoDB|COMMENT 'x'|ROW_FORMAT=DYNAMIC" +
        maria('|WITH SYSTEM VERSIONING'),
    ),
  );
  const place = rarely(fc.oneof(one('FIRST'), sql`AFTER ${fc.oneof(name, newName)}`), 1);
  const clause = fc.oneof(
    often(sql`ADD ${ifNotExists} ${newName} ${definition} ${place}`, 3),
    sql`ADD COLUMN (${newName} ${definition}, z INT)`,
    often(sql`MODIFY ${ifExists} ${name} ${definition} ${place}`, 3),
    often(sql`CHANGE COLUMN ${ifExists} ${name} ${newName} ${definition} ${place}`, 3),
    often(sql`DROP ${ifExists} ${name}`, 2),
    often(sql`RENAME COLUMN ${name} TO ${newName}`, 2),
    sql`ALTER ${name} ${one('DROP DEFAULT|SET DEFAULT 1')}`,
    often(sql`ADD ${index}`, 4),
    sql`DROP ${one('INDEX|CONSTRAINT|FOREIGN KEY')} ${ifExists} ${indexName}`,
    sql`RENAME KEY ${indexName} TO ${indexName}`,
    often(sql`CONVERT TO CHARACTER SET ${charset}`, 2),
    option,
    one(
      'DROP PRIMARY KEY|FORCE|ALGORITHM=COPY|RENAME TO u' +
        maria('|ADD SYSTEM VERSIONING|DROP SYSTEM VERSIONING'),
    ),
  );
  const create = sql`CREATE TABLE t (a ${fc.oneof(one('INT'), definition)}, b ${definition}, c ${definition}, 1e INT, é VARCHAR(9)${rarely(sql`, ${list(index, 2)}`, 1)}) ${rarely(option, 1)}`;
  const change = fc.oneof(
    often(sql`ALTER TABLE ${table} ${list(clause, 3)}`, 16),
    sql`CREATE ${one('|UNIQUE')} INDEX ${indexName} ON ${table} (${parts})`,
    sql`DROP INDEX ${indexName} ON ${table}`,
    one(
      'CREATE TABLE u LIKE t|CREATE TABLE IF NOT EXISTS u (a INT)|RENAME TABLE t TO v, u TO t, v TO u|DROP TABLE IF EXISTS u, v|ALTER DATABASE CHARSET gbk|CREATE TABLE u SELECT * FROM t',
    ),
  );
  const session = fc.record({
    mode: rarely(
      one(
        'REAL_AS_FLOAT|ANSI_QUOTES|NO_BACKSLASH_ESCAPES|STRICT_ALL_TABLES' + maria('|ORACLE|MAXDB'),
      ),
    ),
    explicitDefaults: fc.constantFrom(true, true, true, false),
  });
  const step = (text: fc.Arbitrary<string>) => fc.record({ text, session });
  return fc
    .tuple(
      fc.array(step(create), { minLength: 3, maxLength: 3 }),
      fc.array(step(change), { minLength: 12, maxLength: 12 }),
    )
    .map((steps) => steps.flat());
}
