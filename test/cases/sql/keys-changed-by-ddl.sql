-- The primary key is dropped, widened, given a prefix and moved, which also makes columns NOT NULL.
-- servers: mysql mariadb
CREATE TABLE items (id INT, region CHAR(2), url VARCHAR(200), n INT, PRIMARY KEY (id));
INSERT INTO items VALUES (1,'eu','https://a.example/1',1);
-- stream
ALTER TABLE items DROP PRIMARY KEY, ADD CONSTRAINT named PRIMARY KEY USING BTREE (region, ID DESC);
UPDATE items SET n=2;
DROP INDEX `PRIMARY` ON items;
UPDATE items SET n=3;
ALTER TABLE items ADD PRIMARY KEY (url(20), id);
UPDATE items SET n=4;
ALTER TABLE items DROP COLUMN id, DROP PRIMARY KEY, ADD PRIMARY KEY (url(20)), MODIFY region CHAR(2);
UPDATE items SET region=NULL;
ALTER TABLE items DROP PRIMARY KEY, MODIFY n INT PRIMARY KEY;
ALTER TABLE items ORDER BY n;
DELETE FROM items;
DROP TABLE items;
