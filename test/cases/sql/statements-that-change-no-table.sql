-- Logged statements that alter no table (accounts, grants, views, routines, events, maintenance) must not stop capture, change a schema or leak a password hash.
-- servers: mysql
CREATE TABLE jobs (id INT PRIMARY KEY, payload JSON, tries INT NOT NULL DEFAULT 0);
INSERT INTO jobs VALUES (1,'[1,2]',0);
-- stream
CREATE ROLE IF NOT EXISTS shop_case_role;
CREATE USER IF NOT EXISTS 'shop_case_user'@'localhost' IDENTIFIED BY 'Example-only-1' ACCOUNT LOCK;
ALTER USER 'shop_case_user'@'localhost' IDENTIFIED BY 'Example-only-2' RETAIN CURRENT PASSWORD;
GRANT SELECT (id, tries), SHOW VIEW ON shop.jobs TO shop_case_role;
INSERT INTO jobs VALUES (2,'[3]',0);
CREATE OR REPLACE ALGORITHM=TEMPTABLE SQL SECURITY INVOKER VIEW job_items AS WITH j AS (SELECT * FROM jobs) SELECT j.id, t.v, ROW_NUMBER() OVER w AS n FROM j JOIN JSON_TABLE(j.payload,'$[*]' COLUMNS (v INT PATH '$')) t WINDOW w AS (ORDER BY t.v);
RENAME TABLE job_items TO job_lines;
CREATE PROCEDURE next_job() SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED;
CREATE PROCEDURE never_called() ALTER TABLE jobs DROP COLUMN tries;
CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC NO SQL RETURN n*2;
CREATE EVENT never_fired ON SCHEDULE EVERY 1 YEAR DISABLE DO DROP TABLE jobs;
UPDATE jobs SET tries=twice(2) WHERE id=1;
ANALYZE TABLE jobs UPDATE HISTOGRAM ON tries WITH 4 BUCKETS;
OPTIMIZE TABLE jobs;
FLUSH TABLES shop.jobs;
FLUSH BINARY LOGS;
DROP VIEW job_lines;
DROP USER 'shop_case_user'@'localhost';
DROP ROLE shop_case_role;
INSERT INTO jobs VALUES (3,NULL,1);
