-- A system-versioned table logs its history too, and a delete as an update; records follow the current rows.
-- servers: mariadb
CREATE TABLE prices (id INT PRIMARY KEY, amount INT, views INT WITHOUT SYSTEM VERSIONING) WITH SYSTEM VERSIONING;
INSERT INTO prices VALUES (1,10,0),(2,20,0);
UPDATE prices SET amount=11 WHERE id=1;
-- stream
UPDATE prices SET amount=amount+1;
UPDATE prices SET views=1;
DELETE FROM prices WHERE id=2;
INSERT INTO prices VALUES (1,50,0),(2,60,0) ON DUPLICATE KEY UPDATE amount=50;
UPDATE prices SET id=3 WHERE id=2;
DELETE HISTORY FROM prices;
SET SESSION system_versioning_alter_history=KEEP;
ALTER TABLE prices ADD note CHAR(2);
UPDATE prices SET note='n';
ALTER TABLE prices DROP SYSTEM VERSIONING;
UPDATE prices SET note='p';
ALTER TABLE prices ADD SYSTEM VERSIONING;
DELETE FROM prices WHERE id=1;
DROP TABLE prices;
