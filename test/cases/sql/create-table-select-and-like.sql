-- CREATE TABLE ... SELECT (DDL and rows in one transaction), CREATE TABLE ... LIKE, and a temporary table that hides a real one.
-- servers: mysql mariadb
CREATE TABLE carts (id INT PRIMARY KEY, qty SMALLINT UNSIGNED, state ENUM('open','paid'), label VARCHAR(10) CHARACTER SET latin1);
INSERT INTO carts VALUES (1,65535,'open','café'),(2,3,'paid',NULL);
-- stream
CREATE TABLE carts_backup (PRIMARY KEY (id)) AS SELECT *, qty*1.5 AS weight, 'nightly' AS origin FROM carts;
UPDATE carts_backup SET state='paid' WHERE id=1;
CREATE TABLE carts_empty (PRIMARY KEY (id)) SELECT id, label FROM carts WHERE 1=0;
INSERT INTO carts_empty VALUES (7,'crème');
CREATE TABLE carts_next LIKE carts;
ALTER TABLE carts DROP COLUMN qty;
INSERT INTO carts_next VALUES (3,40000,'open','thé');
CREATE TEMPORARY TABLE carts (k VARCHAR(5) PRIMARY KEY);
INSERT INTO carts VALUES ('temp');
CREATE TABLE from_temp LIKE carts;
DROP TABLE carts;
INSERT INTO from_temp VALUES ('real');
INSERT INTO carts VALUES (4,'paid','still');
