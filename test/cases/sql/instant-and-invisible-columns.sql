-- Columns added and dropped in place over rows that were stored before, invisible ones, and types changed under existing rows.
-- servers: mysql
CREATE TABLE accounts (id INT PRIMARY KEY, a INT, secret INT INVISIBLE DEFAULT 7, code VARCHAR(60), at DATETIME);
INSERT INTO accounts VALUES (1,-5,'12','2020-01-01 10:00:00'),(2,5,'13',NULL);
-- stream
ALTER TABLE accounts ADD b CHAR(3) NOT NULL DEFAULT 'new' FIRST, ALGORITHM=INSTANT;
ALTER TABLE accounts DROP a, ALGORITHM=INSTANT;
ALTER TABLE accounts ADD a TEXT AFTER id, ALGORITHM=INSTANT;
UPDATE accounts SET secret=8 WHERE id=1;
ALTER TABLE accounts ALTER secret SET VISIBLE, ALTER COLUMN b SET INVISIBLE;
ALTER TABLE accounts MODIFY code VARCHAR(64) NOT NULL CONSTRAINT filled CHECK (code <> '');
UPDATE accounts SET a='t';
ALTER TABLE accounts MODIFY code DECIMAL(4,1), MODIFY at TIMESTAMP(3) NULL, MODIFY a JSON AS (JSON_ARRAY(id)) STORED, DROP CHECK filled;
DELETE FROM accounts WHERE id=1;
SET SESSION sql_generate_invisible_primary_key=ON;
CREATE TABLE keyless SELECT id, b FROM accounts;
CREATE TABLE keyless_too LIKE keyless;
INSERT INTO keyless_too VALUES (5,'x');
ALTER TABLE keyless DROP PRIMARY KEY, DROP my_row_id, ADD PRIMARY KEY (id);
UPDATE keyless SET id=3;
DROP TABLE accounts, keyless, keyless_too;
