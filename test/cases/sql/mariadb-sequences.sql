-- A sequence logs its state as rows, which are no changes to any table, even if it is gone by the time they are read.
-- servers: mariadb
CREATE SEQUENCE early NOCACHE;
CREATE TABLE tickets (id BIGINT PRIMARY KEY, n INT);
-- stream
INSERT INTO tickets VALUES (NEXT VALUE FOR early,1);
CREATE SEQUENCE late START WITH 100 INCREMENT BY 10 CACHE 2;
INSERT INTO tickets VALUES (NEXTVAL(late),2),(NEXTVAL(late),3),(NEXTVAL(late),4);
ALTER SEQUENCE late RESTART WITH 500;
RENAME TABLE late TO later;
DO SETVAL(later,900);
INSERT INTO tickets VALUES (NEXTVAL(later),5);
DROP SEQUENCE early, later;
