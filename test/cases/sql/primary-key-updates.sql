-- Updates that change the key (delete, tombstone and create, in order), keys shifted or swapped in one transaction, REPLACE and upsert through a second unique key.
-- servers: mysql mariadb
CREATE TABLE slots (aisle INT, pos INT, sku VARCHAR(8) NOT NULL, qty INT, PRIMARY KEY (pos, aisle), UNIQUE KEY (sku));
INSERT INTO slots VALUES (1,1,'a',10),(1,2,'b',20),(1,3,'c',30),(2,1,'d',40);
-- stream
UPDATE slots SET pos=pos+1 WHERE aisle=1 ORDER BY pos DESC;
START TRANSACTION;
UPDATE slots SET pos=0 WHERE sku='a';
UPDATE slots SET pos=2 WHERE sku='b';
UPDATE slots SET pos=3 WHERE sku='a';
COMMIT;
REPLACE INTO slots VALUES (2,1,'c',99);
REPLACE INTO slots VALUES (7,7,'b',21);
INSERT INTO slots VALUES (9,9,'a',1) ON DUPLICATE KEY UPDATE aisle=VALUES(aisle), qty=qty+VALUES(qty);
START TRANSACTION;
DELETE FROM slots WHERE sku='c';
INSERT INTO slots VALUES (2,1,'e',5);
COMMIT;
UPDATE slots SET qty=qty;
