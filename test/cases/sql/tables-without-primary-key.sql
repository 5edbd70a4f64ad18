-- Tables with no primary key: identical rows, a nullable and a NOT NULL unique key, a key added later, and a generated invisible key.
-- servers: mysql
CREATE TABLE clicks (page VARCHAR(20), n INT);
CREATE TABLE aliases (nick VARCHAR(10) NULL, n INT, UNIQUE KEY (nick));
CREATE TABLE barcodes (ean CHAR(13) NOT NULL, n INT, UNIQUE KEY (ean));
INSERT INTO clicks VALUES ('home',1),('home',1),(NULL,NULL);
INSERT INTO aliases VALUES (NULL,1),(NULL,2),('x',3);
INSERT INTO barcodes VALUES ('0000000000017',1);
-- stream
INSERT INTO clicks VALUES ('home',1),(NULL,NULL);
DELETE FROM clicks WHERE page='home' LIMIT 1;
UPDATE aliases SET n=n+10;
UPDATE barcodes SET ean='0000000000024';
ALTER TABLE clicks ADD COLUMN id INT NOT NULL AUTO_INCREMENT PRIMARY KEY FIRST;
UPDATE clicks SET n=5;
SET SESSION sql_generate_invisible_primary_key=ON;
CREATE TABLE imports (line VARCHAR(20), n INT);
SET SESSION sql_generate_invisible_primary_key=DEFAULT;
INSERT INTO imports VALUES ('same',1),('same',1);
UPDATE imports SET n=2 WHERE my_row_id=2;
DELETE FROM imports WHERE my_row_id=1;
