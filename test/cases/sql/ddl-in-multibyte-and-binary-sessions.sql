-- DDL sent in character sets whose second bytes can be a backslash or a backtick, or in none.
-- servers: mysql mariadb
CREATE TABLE seed (id INT PRIMARY KEY);
-- stream
SET NAMES sjis;
CREATE TABLE kinds (id INT PRIMARY KEY COMMENT '表', `能力` ENUM('表','ソチ'), n INT);
INSERT INTO kinds VALUES (1,2,3);
SET NAMES gbk;
ALTER TABLE kinds ADD `名称` SET('誠','乗') COMMENT '診' FIRST;
INSERT INTO kinds VALUES (3,2,1,0);
SET NAMES utf8mb4;
SET character_set_client=binary;
ALTER TABLE kinds ADD raw VARBINARY(4) DEFAULT 'ab' COMMENT 'x';
UPDATE kinds SET n=9;
DROP TABLE kinds;
