-- UUID, INET4 and INET6 (logged as trimmed bytes), the JSON alias, compressed columns and the hidden hash of a long unique key.
-- servers: mariadb
CREATE TABLE hosts (id UUID PRIMARY KEY, v4 INET4, v6 INET6, doc JSON, body TEXT COMPRESSED, name VARCHAR(300) COMPRESSED, url TEXT, UNIQUE (url));
INSERT INTO hosts VALUES ('123e4567-e89b-12d3-a456-426614170000','10.0.0.0','2001:db8::','{"a": 1}',REPEAT('é',150),'short','u1');
-- stream
INSERT INTO hosts VALUES ('00000000-0000-0000-0000-000000000000','0.0.0.0','::ffff:1.2.3.4','[ 1 ]','',REPEAT('n',190),NULL);
ALTER TABLE hosts ADD seen INT UNSIGNED INVISIBLE, ADD other BLOB NOT NULL DEFAULT '' AFTER id;
UPDATE hosts SET seen=4000000000, other=id;
ALTER TABLE hosts ADD UNIQUE (other), DROP INDEX url;
DELETE FROM hosts WHERE url='u1';
DROP TABLE hosts;
