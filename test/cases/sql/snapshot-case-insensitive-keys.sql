-- A snapshot of 600 string keys whose collation order is not their byte order, then writes to those keys in other spellings; no row may be skipped or doubled.
-- servers: mysql
CREATE TABLE vouchers (code VARCHAR(20) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, uses INT NOT NULL) DEFAULT CHARSET=utf8mb4;
INSERT INTO vouchers WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i+1 FROM n WHERE i<59), p(s) AS (VALUES ROW('a'),ROW('B'),ROW('é'),ROW('Z'),ROW('_'),ROW('9'),ROW('Ö'),ROW('o''k'),ROW('b\\'),ROW('😀')) SELECT CONCAT(s,LPAD(i,3,'0')), 0 FROM n CROSS JOIN p;
-- stream
UPDATE vouchers SET uses=1 WHERE code IN ('A000','b059','E050','o007');
UPDATE vouchers SET code='A001' WHERE code='a001';
INSERT INTO vouchers VALUES ('z010',5) ON DUPLICATE KEY UPDATE uses=5;
REPLACE INTO vouchers VALUES ('e020',6);
INSERT INTO vouchers VALUES ('',7),('a002 ',8);
DELETE FROM vouchers WHERE code='z059';
