-- With PARTIAL_JSON the server logs edits in place of documents; records hold the whole new document.
-- servers: mysql
CREATE TABLE docs (id INT PRIMARY KEY, a JSON, n INT, b JSON, size INT AS (JSON_LENGTH(a)));
INSERT INTO docs (id,a,n,b) VALUES (1,JSON_OBJECT('pad',REPEAT('x',90),'list',JSON_ARRAY(1,2,3),'odd key','long enough'),0,JSON_ARRAY(REPEAT('y',90),'second')),(2,'{"list":[]}',0,NULL);
-- stream
SET SESSION binlog_row_value_options=PARTIAL_JSON;
UPDATE docs SET a=JSON_SET(a,'$.list[1]',20,'$."odd key"','é');
UPDATE docs SET b=JSON_REPLACE(b,'$[last]','2nd'), n=1;
UPDATE docs SET a=JSON_REMOVE(a,'$.list[0]'), b='[]';
UPDATE docs SET a=JSON_SET(a,'$.missing.path',1), n=2;
UPDATE docs SET a=JSON_SET(JSON_REMOVE(a,'$.pad'),'$.added',TRUE), id=id+10;
SET SESSION binlog_transaction_compression=ON;
UPDATE docs SET a=JSON_SET(a,'$.list[0]',1.5);
