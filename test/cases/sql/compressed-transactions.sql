-- One session turns on binlog compression and statement-text logging; its rows, binary and latin1 ones included, must arrive like any others.
-- servers: mysql
CREATE TABLE messages (id BINARY(4) PRIMARY KEY, subject VARCHAR(20) CHARACTER SET latin1, body TEXT, sent DATETIME(6));
CREATE TABLE mailboxes (id INT PRIMARY KEY, unread INT UNSIGNED);
INSERT INTO mailboxes VALUES (1,0);
-- stream
INSERT INTO messages VALUES (x'FF800100','plain é','before','2024-05-05 05:05:05.000005');
SET SESSION binlog_transaction_compression=ON;
SET SESSION binlog_rows_query_log_events=ON;
START TRANSACTION;
INSERT INTO messages VALUES (x'FF800200','packed é',REPEAT('squeeze me ',2000),'2024-05-05 05:05:05.000005'),(x'C3280000','€',REPEAT('ü',3000),NULL);
UPDATE mailboxes SET unread=unread+2;
COMMIT;
ALTER TABLE messages ADD COLUMN seen BOOLEAN NOT NULL DEFAULT FALSE AFTER id;
UPDATE messages SET seen=TRUE /* DROP TABLE messages */ WHERE id<>x'00000000';
DELETE FROM messages WHERE id=x'FF800200';
SET SESSION binlog_transaction_compression=OFF;
SET SESSION binlog_rows_query_log_events=OFF;
UPDATE mailboxes SET unread=0;
