-- TRUNCATE, dropped and exchanged partitions and foreign-key cascades change rows without logging row events; capture must carry on with the right schemas.
-- servers: mysql 9 mariadb
-- unlogged: t.shop.basket_lines
CREATE TABLE visits (id INT, yr SMALLINT, page VARCHAR(10), PRIMARY KEY (id, yr)) PARTITION BY RANGE (yr) (PARTITION p22 VALUES LESS THAN (2023), PARTITION p23 VALUES LESS THAN (2024), PARTITION rest VALUES LESS THAN MAXVALUE);
CREATE TABLE baskets (id INT PRIMARY KEY);
CREATE TABLE basket_lines (id INT PRIMARY KEY, basket_id INT, FOREIGN KEY (basket_id) REFERENCES baskets (id) ON DELETE CASCADE ON UPDATE SET NULL);
CREATE TABLE scratch (id INT AUTO_INCREMENT PRIMARY KEY, v CHAR(3));
INSERT INTO visits VALUES (1,2022,'a'),(2,2023,'b'),(3,2024,'c');
INSERT INTO baskets VALUES (1),(2);
INSERT INTO basket_lines VALUES (10,1),(20,2);
INSERT INTO scratch (v) VALUES ('old'),('old');
-- stream
TRUNCATE scratch;
INSERT INTO scratch (v) VALUES ('new');
ALTER TABLE visits DROP PARTITION p22;
ALTER TABLE visits REORGANIZE PARTITION rest INTO (PARTITION p24 VALUES LESS THAN (2025), PARTITION rest VALUES LESS THAN MAXVALUE);
CREATE TABLE visits_2023 LIKE visits;
ALTER TABLE visits_2023 REMOVE PARTITIONING;
ALTER TABLE visits EXCHANGE PARTITION p23 WITH TABLE visits_2023 /*!80000 WITHOUT VALIDATION */;
UPDATE visits SET yr=2026 WHERE id=3;
UPDATE visits_2023 SET page='moved';
DELETE FROM baskets WHERE id=1;
UPDATE baskets SET id=3 WHERE id=2;
UPDATE basket_lines SET basket_id=3 WHERE id=20;
