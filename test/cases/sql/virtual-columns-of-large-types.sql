-- Virtual TEXT and JSON columns have no stored value, yet both images of an update must hold the right one.
-- servers: mysql mariadb-10.11
CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20), shout TEXT AS (UPPER(name)) VIRTUAL, doc JSON AS (JSON_ARRAY(name)) VIRTUAL, size INT AS (LENGTH(name)) VIRTUAL, n INT, KEY (size));
INSERT INTO people (id,name,n) VALUES (1,'ann',0),(2,'bartholomew',0);
-- stream
INSERT INTO people (id,name,n) VALUES (3,'cy',0);
UPDATE people SET n=1;
UPDATE people SET name=CONCAT('dr ',name);
INSERT INTO people (id,name,n) VALUES (3,'x',0) ON DUPLICATE KEY UPDATE name='dee';
REPLACE INTO people (id,name,n) VALUES (1,'eve',5);
DELETE FROM people WHERE id=2;
