-- DDL means what the session's sql_mode and timestamp rules made of it.
-- servers: mysql mariadb
CREATE TABLE plain (id INT PRIMARY KEY);
-- stream
SET SESSION sql_mode='ANSI_QUOTES,REAL_AS_FLOAT,NO_BACKSLASH_ESCAPES,IGNORE_SPACE';
CREATE TABLE "quoted ""one""" ("id" INT PRIMARY KEY, "r" REAL, "dir" ENUM('c:\','d:\n') DEFAULT 'c:\' COMMENT 'ends in \', "n" INT);
INSERT INTO "quoted ""one""" VALUES (1,1.5,2,3);
CREATE TABLE "copied" SELECT "id", "r" FROM "quoted ""one""";
TRUNCATE "plain";
SET SESSION sql_mode='';
CREATE TABLE lenient (id INT PRIMARY KEY, r REAL, wide VARCHAR(70000), e ENUM("a","b"), p FLOAT(30), t TEXT(100));
INSERT INTO lenient VALUES (1,0.1,'w','b',0.1,'t');
SET SESSION explicit_defaults_for_timestamp=OFF, timestamp=1700000000;
CREATE TABLE stamped (id INT PRIMARY KEY, made TIMESTAMP, seen TIMESTAMP, maybe TIMESTAMP NULL);
INSERT INTO stamped (id) VALUES (1);
SET SESSION explicit_defaults_for_timestamp=ON;
ALTER TABLE stamped ADD later TIMESTAMP;
UPDATE stamped SET id=2;
DROP TABLE lenient, stamped, copied;
