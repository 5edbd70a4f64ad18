-- log_bin_compress packs statements and rows, each event by itself.
-- servers: mariadb
CREATE TABLE letters (id INT PRIMARY KEY, body MEDIUMTEXT);
-- stream
SET GLOBAL log_bin_compress=ON, log_bin_compress_min_len=10;
INSERT INTO letters VALUES (1,REPEAT('é',70000)),(2,'short enough');
ALTER TABLE letters ADD COLUMN sender VARCHAR(20) CHARACTER SET latin1 AFTER id;
UPDATE letters SET sender='Zoë';
DELETE FROM letters WHERE id=1;
SET GLOBAL log_bin_compress=OFF;
