-- A session that logs statements works on temporary tables, one of which hides a captured table.
-- servers: 8.0 mariadb-10.11
CREATE TABLE totals (id INT PRIMARY KEY, amount INT);
INSERT INTO totals VALUES (1,10);
-- stream
SET SESSION binlog_format=STATEMENT;
CREATE TEMPORARY TABLE report SELECT * FROM totals;
UPDATE report SET amount=0;
CREATE TEMPORARY TABLE totals (id INT, amount INT);
ALTER TABLE totals CHANGE amount other INT;
INSERT INTO totals SELECT * FROM report;
TRUNCATE totals;
DROP TABLE totals, report;
SET SESSION binlog_format=ROW;
UPDATE totals SET amount=11;
