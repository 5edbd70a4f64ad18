-- Table and column names with spaces, dots, hyphens, backticks, leading digits, accents and keywords, including names that collide once made safe for Avro.
-- servers: mysql mariadb
CREATE TABLE `order` (`key` INT PRIMARY KEY, `group` VARCHAR(10), `unit price` DECIMAL(6,2), `unit-price` DECIMAL(6,2), `2fa` BOOLEAN, `größe` INT, `back``tick` INT);
CREATE TABLE `sales.2024 q1` (id INT PRIMARY KEY, `a.b` INT, `__proto__` VARCHAR(10), `constructor` INT, `7` INT);
INSERT INTO `order` VALUES (1,'g',1.10,2.20,1,42,5);
INSERT INTO `sales.2024 q1` VALUES (1,2,'p',3,4);
-- stream
INSERT INTO `order` VALUES (2,'h',3.30,4.40,0,44,6);
UPDATE `sales.2024 q1` SET `__proto__`='q', `7`=8;
CREATE TABLE 1st_visit (id INT PRIMARY KEY, begin DATE, end DATE, comment TEXT, timestamp TIMESTAMP NULL, sequence INT, national INT, encrypted INT, charset INT, first INT, after INT, cost$ INT);
INSERT INTO 1st_visit (id,begin,comment,first,after,cost$) VALUES (1,'2024-01-02','hello',1,2,3);
ALTER TABLE 1st_visit ADD invisible INT AFTER first, DROP comment;
UPDATE 1st_visit SET invisible=9;
ALTER TABLE shop . `order` CHANGE `back``tick` `primary key` INT;
UPDATE `order` SET `primary key`=77;
CREATE TABLE `商品-list` (`番号` INT PRIMARY KEY, `名前` VARCHAR(10));
INSERT INTO `商品-list` VALUES (1,'茶');
