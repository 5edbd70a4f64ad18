-- JSON scalars, JSON null beside SQL NULL, 64-bit numbers, embedded DECIMAL, temporal and binary values, escapes, and documents over 64 KiB.
-- servers: mysql
CREATE TABLE settings (id INT PRIMARY KEY, doc JSON);
INSERT INTO settings VALUES (1,'null'),(2,NULL),(3,'{"big":18446744073709551615,"low":-9223372036854775808,"one":1.0,"tiny":1e-7,"10":[],"9":{},"":true,"__proto__":{"x":1}}'),(4,JSON_OBJECT('price',CAST(-12.50 AS DECIMAL(8,2)),'day',DATE'2024-02-29','at',TIMESTAMP'2024-02-29 10:11:12.5','span',TIME'-30:00:00','raw',x'BEEF')),(5,JSON_ARRAY(-70000,70000,-1,65535,FALSE,NULL,REPEAT('w',70000)));
-- stream
INSERT INTO settings SELECT id+10, doc FROM settings;
INSERT INTO settings VALUES (21,'"plain"'),(22,'""'),(23,'0'),(24,'false'),(25,JSON_ARRAY('line\nbreak','tab\there','quote"slash\\','😀',CHAR(1 USING utf8mb4),REPEAT('x',128)));
INSERT INTO settings WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<900) SELECT 26, JSON_OBJECTAGG(CONCAT('key',i),JSON_ARRAY(i*100000,REPEAT('v',80))) FROM n;
UPDATE settings SET doc=JSON_SET(doc,'$[6]','now short') WHERE id=5;
UPDATE settings SET doc=JSON_REMOVE(doc,'$.big') WHERE id=3;
ALTER TABLE settings ADD COLUMN extra JSON NOT NULL;
UPDATE settings SET doc='[]' WHERE id=2;
DELETE FROM settings WHERE id=4;
