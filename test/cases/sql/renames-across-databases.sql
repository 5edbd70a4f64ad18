-- Tables swapped, moved between databases and recreated, and databases dropped and made again in another character set.
-- servers: mysql mariadb
CREATE TABLE blue (id INT PRIMARY KEY, v VARCHAR(10));
CREATE TABLE green (v INT UNSIGNED, id INT PRIMARY KEY);
INSERT INTO blue VALUES (1,'é');
-- stream
RENAME TABLE blue TO swap, green TO blue, swap TO green;
INSERT INTO blue VALUES (4000000000,2);
INSERT INTO green VALUES (3,'ü');
CREATE SCHEMA IF NOT EXISTS shop2 DEFAULT CHARSET latin1;
CREATE TABLE shop2.words (id INT PRIMARY KEY, w VARCHAR(10));
ALTER DATABASE shop2 CHARACTER SET cp1251;
CREATE DATABASE IF NOT EXISTS shop2 CHARACTER SET utf8mb4;
CREATE TABLE IF NOT EXISTS shop2.words (other BLOB);
CREATE TABLE shop2.slova (id INT PRIMARY KEY, w VARCHAR(10));
INSERT INTO shop2.words VALUES (1,'é');
INSERT INTO shop2.slova VALUES (1,'ж');
ALTER TABLE shop2.words ADD extra CHAR(2), RENAME TO words;
INSERT INTO words VALUES (2,'ö','ß');
DROP DATABASE shop2;
CREATE DATABASE shop2;
USE shop2;
CREATE TABLE slova (w VARCHAR(10), id BIGINT PRIMARY KEY);
INSERT INTO slova VALUES ('🙂',2);
DROP TABLE IF EXISTS nothing, shop.blue, slova;
CREATE VIEW slova AS SELECT 1 AS one;
RENAME TABLE slova TO was_a_view;
DROP VIEW was_a_view;
CREATE TABLE shop.blue (id CHAR(2) PRIMARY KEY);
INSERT INTO shop.blue VALUES ('b');
