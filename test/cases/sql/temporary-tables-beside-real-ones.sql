-- Temporary tables that hide real ones are altered, renamed, emptied and dropped, alone and in a list.
-- servers: mysql mariadb
CREATE TABLE stock (id INT PRIMARY KEY, qty INT);
CREATE TABLE old_stock (id INT PRIMARY KEY);
INSERT INTO stock VALUES (1,10);
-- stream
CREATE TEMPORARY TABLE stock (a CHAR(1), b CHAR(1));
ALTER TABLE stock DROP b;
CREATE INDEX by_a ON stock (a);
TRUNCATE TABLE stock;
ALTER TABLE stock RENAME TO draft;
UPDATE stock SET qty=11;
ALTER TABLE draft RENAME TO stock;
DROP TABLE stock, old_stock;
UPDATE stock SET qty=12;
ALTER TABLE stock ADD later INT;
