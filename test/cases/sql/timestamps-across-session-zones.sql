-- TIMESTAMP (an instant) beside DATETIME (a wall-clock reading), written from sessions in different zones, with range ends and hours that daylight saving skips or repeats.
-- servers: mysql
SET SESSION time_zone='+08:00';
CREATE TABLE orders (id INT PRIMARY KEY, placed TIMESTAMP(6) NULL, promised DATETIME(3) NULL, day DATE NULL, cutoff TIMESTAMP NOT NULL DEFAULT '2020-01-01 00:00:00');
INSERT INTO orders (id,placed,promised,day) VALUES (1,'2024-01-01 00:30:00.000123','2024-01-01 00:30:00.120','2024-01-01'),(2,'1970-01-01 08:00:01','2024-03-10 02:30:00','1969-12-31');
SET SESSION time_zone=DEFAULT;
-- stream
SET SESSION time_zone='+08:00';
INSERT INTO orders (id,placed,promised,day) VALUES (11,'2024-01-01 00:30:00.000123','2024-01-01 00:30:00.120','2024-01-01'),(12,'1970-01-01 08:00:01','2024-03-10 02:30:00','1969-12-31');
SET SESSION time_zone='-03:30';
INSERT INTO orders (id,placed,promised,day) VALUES (13,'2024-01-01 00:30:00.000123','2024-11-03 01:30:00','2024-11-03');
ALTER TABLE orders ADD COLUMN review TIMESTAMP NULL DEFAULT '2030-06-01 12:00:00';
SET SESSION time_zone='+00:00';
INSERT INTO orders (id,placed,promised,day) VALUES (14,'2038-01-19 03:14:07.499999','2024-03-31 02:30:00','2038-01-20'),(15,'2024-10-27 02:30:00+02:00','2024-10-27 02:30:00+01:00','2024-10-27');
UPDATE orders SET promised=promised+INTERVAL 1 HOUR;
SET SESSION time_zone=DEFAULT;
