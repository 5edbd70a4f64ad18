-- Types under their other names, with the lengths and attributes that the server rewrites.
-- servers: mysql mariadb
CREATE TABLE before_start (id SERIAL, a INT1, b MIDDLEINT, c FIXED(5,2), d NCHAR(3), e LONG VARBINARY, f CHAR(0), g CHAR(4) BINARY);
INSERT INTO before_start VALUES (1,-1,-2,1.5,'é','b','','Ab');
-- stream
UPDATE before_start SET a=1;
CREATE TABLE numbers (id SERIAL, a INT1 UNSIGNED, b INT2, c INT3 ZEROFILL, d INT8 SIGNED, e DEC, f NUMERIC(7), g FLOAT4, h FLOAT8, i DOUBLE PRECISION(8,3) UNSIGNED, j FLOAT(7,2), y YEAR(4), k BIT, l BOOL, m INTEGER UNSIGNED, n DECIMAL(0));
INSERT INTO numbers VALUES (1,255,-2,16777215,-4,5,6,7.5,8.25,9.125,10.25,2024,1,TRUE,4294967295,3);
CREATE TABLE strings (id INT KEY, a CHARACTER, b NATIONAL CHARACTER VARYING(5), c NVARCHAR(5), d LONG, e LONG VARCHAR, f CHAR(3) BYTE, g VARCHAR(3) CHARACTER SET binary, h CHAR(3) ASCII, i CHAR(3) UNICODE, j BLOB(70000), k TEXT CHARSET binary, l VARCHAR(0), m BINARY, n CHAR(255), o VARCHAR(5) COLLATE latin1_bin, p ENUM('a','b') CHARACTER SET utf16, q SET('x','y') CHARACTER SET latin1);
INSERT INTO strings VALUES (1,'a','é','ü','d','e','f','g','é','ж','j','k','','m',REPEAT('🙂',255),'é','b','x,y');
CREATE TABLE derived SELECT id, NULL AS nothing, '' AS blank, 1/3 AS third, a+1 AS more, b'1' AS raw, TIME'01:02:03.4' AS t, 1e0 AS d FROM numbers;
DROP TABLE numbers, strings, derived;
