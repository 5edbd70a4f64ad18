-- An ALTER that is logged when it starts and again when it ends, one that fails in between, and DDL that may do nothing.
-- servers: mariadb
CREATE TABLE parts (id INT PRIMARY KEY, a INT, b INT);
INSERT INTO parts VALUES (1,1,2),(2,1,3);
-- stream
SET SESSION binlog_alter_two_phase=ON;
ALTER TABLE parts CHANGE a b INT, CHANGE b a INT, ADD label VARCHAR(5) CHARACTER SET utf8mb4;
UPDATE parts SET label='é';
BEGIN NOT ATOMIC DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END; ALTER TABLE parts ADD never INT FIRST, ADD UNIQUE (b); END;
UPDATE parts SET a=a+10;
SET SESSION binlog_alter_two_phase=OFF;
SET STATEMENT max_statement_time=60 FOR ALTER TABLE parts NOWAIT ADD COLUMN IF NOT EXISTS a TEXT, DROP COLUMN IF EXISTS absent, ADD IF NOT EXISTS c INT;
UPDATE parts SET c=1;
DELETE FROM parts;
CREATE OR REPLACE TABLE parts (id CHAR(1) PRIMARY KEY) SELECT 'x' AS id, 2 AS n;
DELETE FROM parts RETURNING id;
CREATE OR REPLACE USER case_user IDENTIFIED BY 'Example-only-1';
SET PASSWORD FOR case_user = PASSWORD('Example-only-2');
SET STATEMENT max_statement_time=60 FOR GRANT SELECT ON shop.* TO case_user IDENTIFIED BY 'Example-only-3';
DROP USER case_user;
DROP TABLE parts;
