-- ENUM and SET labels holding commas, quotes, backslashes, brackets, digits and accents, plus the invalid ENUM member 0.
-- servers: mysql mariadb
CREATE TABLE parcels (id INT PRIMARY KEY, state ENUM('packed','held, unpaid','buyer''s door','bin\\7','(lost)','','geöffnet') NOT NULL DEFAULT 'held, unpaid', size ENUM('3','1','2') NULL, flags SET('fragile','this way (up)','don''t stack','冷蔵') NOT NULL DEFAULT '') DEFAULT CHARSET=utf8mb4;
INSERT INTO parcels VALUES (1,'held, unpaid','1','fragile,冷蔵'),(2,'buyer''s door',1,'don''t stack'),(3,'bin\\7',NULL,''),(4,'','2','this way (up)');
-- stream
INSERT INTO parcels VALUES (11,'held, unpaid','1','冷蔵,fragile'),(12,'buyer''s door',1,'don''t stack'),(13,'bin\\7',NULL,''),(14,'','2','this way (up)'),(15,'geöffnet','3',15);
UPDATE parcels SET state='(lost)' WHERE id=1;
INSERT IGNORE INTO parcels VALUES (16,'no such label','9','fragile,unknown');
CREATE TABLE refunds (id INT PRIMARY KEY, reason ENUM('late, very',"said ""no""",'a'',''b','padded   ') NOT NULL);
INSERT INTO refunds VALUES (1,1),(2,2),(3,3),(4,4);
DELETE FROM parcels WHERE id=2;
