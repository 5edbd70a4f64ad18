// Statements after each of which the catalog must agree with the server.
// One that starts with a mode in square brackets runs under that sql_mode.

const PARTITIONS =
  'PARTITION BY RANGE (a) (PARTITION p0 VALUES LESS THAN (5), PARTITION p1 VALUES LESS THAN (9), PARTITION p2 VALUES LESS THAN (20))';

export const EVERYWHERE = {
  'swaps and moves columns in one statement': [
    'CREATE TABLE t (a INT, b CHAR, c INT UNSIGNED, UNIQUE (a, c))',
    'ALTER TABLE t CHANGE a b INT AFTER c, CHANGE b a YEAR, ADD x BIT AFTER b, ADD y BIT FIRST',
    'ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a',
    'ALTER TABLE t ADD c INT FIRST, DROP c',
  ],
  'finds indexes by the names that the server made up': [
    'CREATE TABLE t (a INT NOT NULL, b INT, KEY (a), UNIQUE (a, b), UNIQUE (a), FOREIGN KEY (b) REFERENCES p.parent (id))',
    'CREATE INDEX c ON t (b DESC)',
    'CREATE TABLE u (a SERIAL KEY, b INT, FOREIGN KEY (b) REFERENCES p.parent (id), UNIQUE (b) USING HASH)',

    'ALTER TABLE t DROP INDEX a_3, ADD UNIQUE (b)',
    'DROP INDEX a_2 ON t',
  ],
  'turns characters that a label cannot hold into question marks': [
    "CREATE TABLE t (a ENUM('😀x', 'é', '日') CHARSET latin1, b SET('é', 'x') CHARSET ascii, c ENUM('😀', '日') CHARSET utf8, d ENUM('日') CHARSET sjis, e ENUM(0xE9) CHARSET latin1)",
  ],
  'keeps labels that the server shows as question marks': [
    "CREATE TABLE t (a ENUM('😀', '?', '😁') NOT NULL, b SET('x', '😀?') , c ENUM('😀') CHARSET utf32, d ENUM('😀x', '?') CHARSET binary)",
    'CREATE TABLE u SELECT * FROM t',
    'ALTER TABLE u RENAME COLUMN a TO z',
  ],
  'widens and narrows text types on CONVERT TO': [
    'CREATE TABLE t (a TINYTEXT, b TEXT, c MEDIUMTEXT, d VARCHAR(20000), e BLOB, f VARCHAR(9)) CHARSET latin1',
    'ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4',
    'ALTER TABLE t CONVERT TO CHARACTER SET latin1, MODIFY e MEDIUMBLOB, MODIFY f TEXT, ADD g TEXT CHARSET gbk',
    'ALTER TABLE t CONVERT TO CHARACTER SET binary',
  ],
  'reads a statement under its sql_mode': [
    `[ANSI] CREATE TABLE "t" ("a""b" REAL, c ENUM('x'))`,
    "[NO_BACKSLASH_ESCAPES] ALTER TABLE t ADD d ENUM('a\\', 'b\\n') COMMENT '\\'",
  ],
  'follows partitioning': [
    `CREATE TABLE t (a INT, b INT) ${PARTITIONS}`,
    'CREATE TABLE u (a INT, b INT)',
    'ALTER TABLE t EXCHANGE PARTITION p0 WITH TABLE u',
    'ALTER TABLE t TRUNCATE PARTITION p0, p1',
    'ALTER TABLE t DROP PARTITION p0, p1',
    'ALTER TABLE t ADD c INT REMOVE PARTITIONING',
    'ALTER TABLE t DROP b PARTITION BY KEY (a, c) PARTITIONS 2',
    'ALTER TABLE t COALESCE PARTITION 1',
  ],
  'takes keywords and numbers as names': [
    'CREATE TABLE d.1e5 (comment INT, period INT, date DATE, first INT, engine TEXT, `key` INT, 0x INT, $a INT)',
    'ALTER TABLE d . `1e5` DROP COLUMN period, ADD after INT AFTER first, MODIFY comment TEXT FIRST, ORDER BY first, date',
  ],
  'reads a dump': [
    'CREATE TABLE t (a INT /*!50100 UNSIGNED */ /*!999999 NOT NULL */ /*M! NOT NULL */) /*!40101 CHARSET=latin1 */',
    '/*!40000 ALTER TABLE t DISABLE KEYS */',
    'ALTER TABLE t ADD b TEXT, CHARACTER SET gbk # why',
    'CREATE TABLE u (x INT) SELECT *, 1.5 AS n FROM t',
  ],
};

export const MYSQL = {
  'tells a prefix as written from one as stored': [
    "CREATE TABLE t (a CHAR(2), s SET('x', 'yy', 'z') COLLATE latin1_bin UNIQUE, UNIQUE k (a))",
    'CREATE TABLE u (a CHAR(2), FOREIGN KEY (a) REFERENCES t (a), KEY b (a(2)))',
    'ALTER TABLE t MODIFY s TEXT',
  ],
  'lets an AUTO_INCREMENT column be nullable': ['CREATE TABLE t (a SERIAL NULL)'],
  'learns a generated invisible key': [
    'SET sql_generate_invisible_primary_key=ON',
    'CREATE TABLE t (a INT)',
    'CREATE TABLE u LIKE t',
    'CREATE TABLE v SELECT 1 AS n',
    'SET sql_generate_invisible_primary_key=OFF',
    'ALTER TABLE t DROP PRIMARY KEY, DROP my_row_id',
  ],
  'leaves the columns of functional indexes out of the row image': [
    'CREATE TABLE t (a INT, j JSON, KEY ((a + 1)), UNIQUE ((a + 2), a), KEY ((CAST(j AS UNSIGNED ARRAY))))',
    'ALTER TABLE t ADD b INT, DROP INDEX functional_index_2',
  ],
  'passes attributes that shape nothing': [
    "CREATE TABLE t (g POINT NOT NULL SRID 4326, a INT COLUMN_FORMAT FIXED STORAGE DISK CONSTRAINT c CHECK (a > 0) NOT ENFORCED NOT NULL, b TEXT DEFAULT ('x'), SPATIAL KEY (g))",
    'ALTER TABLE t ALTER a SET INVISIBLE, ALTER INDEX g INVISIBLE, DROP CHECK c',
  ],
};

export const MARIADB = {
  'gives a foreign key its own index beside a long unique key': [
    'CREATE TABLE t (a INT, b TEXT, UNIQUE (a, b), CONSTRAINT k FOREIGN KEY (a) REFERENCES p.parent (id))',
  ],
  'counts the hashes of long unique keys': [
    'CREATE TABLE t (a TEXT UNIQUE, b VARCHAR(769), c INT, g GEOMETRY UNIQUE, p POINT UNIQUE, UNIQUE (b), UNIQUE (c) USING HASH)',
    'ALTER TABLE t DISABLE KEYS',
    'ALTER TABLE t RENAME u',
    'CREATE TABLE t LIKE u',
    'ALTER TABLE u ADD d INT',
    'ALTER TABLE u MODIFY b VARCHAR(768), DROP a',
  ],
  'follows system versioning': [
    'CREATE TABLE t (a INT PRIMARY KEY, b TEXT UNIQUE) WITH SYSTEM VERSIONING',
    'ALTER TABLE t ADD c INT',
    'ALTER TABLE t ADD d INT, ALGORITHM=COPY',
    'CREATE TABLE l LIKE t',
    'ALTER TABLE t DROP SYSTEM VERSIONING',
    'CREATE TABLE u (a INT PRIMARY KEY, s TIMESTAMP(6) AS ROW START INVISIBLE, e TIMESTAMP(6) AS ROW END, PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING',
    'ALTER TABLE u ADD b INT UNIQUE',
    'ALTER TABLE u DROP s, DROP e',
    'CREATE TABLE v (a INT WITH SYSTEM VERSIONING, b INT)',
  ],
  'follows application-time periods': [
    'CREATE TABLE t (a INT, s DATE, e DATE, PERIOD FOR p (s, e), PRIMARY KEY (a, p WITHOUT OVERLAPS))',
    'ALTER TABLE t ADD b INT, ADD UNIQUE k (b, p WITHOUT OVERLAPS)',
    'CREATE TABLE u (s DATE, e DATE)',
    'ALTER TABLE u ADD PERIOD IF NOT EXISTS FOR p (s, e)',
    'ALTER TABLE u DROP PERIOD FOR p',
    'ALTER TABLE u MODIFY s DATE',
  ],
  'knows sequences and bare default expressions': [
    'CREATE SEQUENCE s START WITH 5',
    "CREATE TABLE t (a INT DEFAULT NEXT VALUE FOR d.s NOT NULL, b UUID DEFAULT UUID(), c INT DEFAULT CASE WHEN 1 THEN 2 END NOT NULL, d DATE DEFAULT DATE '2020-01-01', e INET4)",
    'DROP TABLE t',
    'DROP SEQUENCE s',
  ],
  'obeys conditions and prefixes': [
    'CREATE OR REPLACE TABLE t (a INT)',
    'CREATE OR REPLACE TABLE t (b JSON, c TEXT COMPRESSED COLLATE uca1400_ai_ci)',
    'SET STATEMENT max_statement_time=60 FOR ALTER ONLINE TABLE IF EXISTS t WAIT 3 ADD IF NOT EXISTS b INT, ADD IF NOT EXISTS x INT, DROP IF EXISTS y',
    'ALTER TABLE t ADD z INT, MODIFY z TEXT, ADD w INT',
    'ALTER TABLE IF EXISTS absent ADD a INT',
    'RENAME TABLE IF EXISTS t TO u',
  ],
  'moves partitions to and from tables': [
    `CREATE TABLE t (a INT) ${PARTITIONS}`,
    'ALTER TABLE t CONVERT PARTITION p2 TO TABLE u',
    'ALTER TABLE t CONVERT TABLE u TO PARTITION p2 VALUES LESS THAN (30)',
  ],
  'reads the types of other dialects': [
    '[ORACLE] CREATE TABLE t (a NUMBER, b NUMBER(4), c VARCHAR2(3), d RAW(2), e CLOB, f BLOB, g DATE, h mariadb_schema.date)',
    '[MAXDB] ALTER TABLE t ADD i TIMESTAMP',
    '[MSSQL] ALTER TABLE [t] ADD [j k] INT',
  ],
};
