-- Zero dates, dates with a zero month or day, an impossible day and YEAR 0000, as values and as defaults, in NULL and NOT NULL columns.
-- servers: mysql mariadb
SET SESSION sql_mode='ALLOW_INVALID_DATES';
CREATE TABLE members (id INT PRIMARY KEY, born DATE NULL, joined DATE NOT NULL DEFAULT '0000-00-00', seen DATETIME(4) NOT NULL DEFAULT '0000-00-00 00:00:00.0000', paid TIMESTAMP NOT NULL DEFAULT 0, vintage YEAR NULL, note VARCHAR(20));
INSERT INTO members (id,note) VALUES (1,'defaults');
INSERT INTO members (id,born,joined,seen,vintage,note) VALUES (2,'1984-00-00','2019-06-00','2020-00-15 08:00:00.5',0,'partial'),(3,'0000-00-00','2021-02-30','0000-01-01 00:00:00',2155,'impossible');
SET SESSION sql_mode=DEFAULT;
-- stream
SET SESSION sql_mode='ALLOW_INVALID_DATES';
INSERT INTO members (id,note) VALUES (11,'defaults');
INSERT INTO members (id,born,joined,seen,vintage,note) VALUES (12,'1984-00-00','2019-06-00','2020-00-15 08:00:00.5',0,'partial'),(13,'0000-00-00','2021-02-30','0000-01-01 00:00:00',2155,'impossible');
UPDATE members SET joined='2024-02-29', vintage=1901 WHERE id=1;
ALTER TABLE members ADD COLUMN lapsed DATETIME NOT NULL DEFAULT '0000-00-00' AFTER paid;
UPDATE members SET note=CONCAT(note,'!');
DELETE FROM members WHERE id=2;
SET SESSION sql_mode=DEFAULT;
