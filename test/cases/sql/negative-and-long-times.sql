-- TIME used as a duration: negative, beyond 24 hours and just below zero, at every fractional precision.
-- servers: mysql mariadb
CREATE TABLE shifts (id INT PRIMARY KEY, t0 TIME, t1 TIME(1), t2 TIME(2), t3 TIME(3), t4 TIME(4), t5 TIME(5), t6 TIME(6), allowance TIME NOT NULL DEFAULT '-36:30:00');
INSERT INTO shifts VALUES (1,'-00:00:01','-00:00:00.1','-00:00:00.01','-00:00:00.001','-00:00:00.0001','-00:00:00.00001','-00:00:00.000001',DEFAULT),(2,'838:59:59','24:00:00.0','-01:02:03.45','100:00:00.500','-837:59:59.9999','00:00:00','-838:59:59.000000','00:00:00');
-- stream
INSERT INTO shifts VALUES (11,'-00:00:01','-00:00:00.1','-00:00:00.01','-00:00:00.001','-00:00:00.0001','-00:00:00.00001','-00:00:00.000001',DEFAULT),(12,'838:59:59','24:00:00.0','-01:02:03.45','100:00:00.500','-837:59:59.9999','00:00:00','-838:59:59.000000','00:00:00');
UPDATE shifts SET t0='-00:45:00', t3='-12:00:00.999', t6='23:59:59.999999' WHERE id=1;
ALTER TABLE shifts ADD COLUMN overtime TIME(2) NOT NULL DEFAULT '8:5';
UPDATE shifts SET t1='-00:00:59.9';
DELETE FROM shifts WHERE id=2;
