-- Names and labels sent in latin1, beside statements that the server writes itself in UTF-8.
-- servers: mysql mariadb
CREATE TABLE source (id INT PRIMARY KEY, `größe` ENUM('groß','klein'));
INSERT INTO source VALUES (1,'groß');
-- stream
SET NAMES latin1;
CREATE TABLE `café` (id INT PRIMARY KEY, `prix é` INT, `goût` ENUM('sucré','salé') COMMENT 'à point');
INSERT INTO `café` VALUES (1,2,'salé');
CREATE TABLE `copié` (PRIMARY KEY (id)) SELECT * FROM source;
UPDATE `copié` SET `größe`='klein';
CREATE TEMPORARY TABLE draft (`né` INT PRIMARY KEY);
CREATE TABLE `modèle` LIKE draft;
INSERT INTO `modèle` VALUES (1);
DROP TABLE `café`;
CREATE TABLE IF NOT EXISTS `café` (`clé` CHAR(2) PRIMARY KEY);
INSERT INTO `café` VALUES ('é');
DROP TABLE `café`, `copié`, `modèle`;
