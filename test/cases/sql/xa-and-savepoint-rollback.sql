-- Rows of a prepared XA transaction are in the binlog even if it is then rolled back; neither they nor work undone by a savepoint may be delivered.
-- servers: mysql mariadb
CREATE TABLE payments (id INT PRIMARY KEY, note VARCHAR(20));
INSERT INTO payments VALUES (1,'start');
-- stream
XA START 'pay-a';
INSERT INTO payments VALUES (2,'kept');
XA END 'pay-a';
XA PREPARE 'pay-a';
XA COMMIT 'pay-a';
XA START 'pay-b','branch',7;
INSERT INTO payments VALUES (3,'undone');
UPDATE payments SET note='undone' WHERE id=1;
XA END 'pay-b','branch',7;
XA PREPARE 'pay-b','branch',7;
XA ROLLBACK 'pay-b','branch',7;
XA START 'pay-c';
INSERT INTO payments VALUES (4,'kept, one phase');
XA END 'pay-c';
XA COMMIT 'pay-c' ONE PHASE;
START TRANSACTION;
INSERT INTO payments VALUES (5,'kept');
SAVEPOINT step_1;
INSERT INTO payments VALUES (6,'undone');
ROLLBACK TO SAVEPOINT step_1;
INSERT INTO payments VALUES (7,'kept');
COMMIT;
