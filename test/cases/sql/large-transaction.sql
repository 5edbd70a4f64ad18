-- One transaction of 4,002 row changes over two tables, spread over many row events, between two small ones.
-- servers: mysql
CREATE TABLE stock (id INT PRIMARY KEY, qty INT NOT NULL, pad VARCHAR(200) NOT NULL);
CREATE TABLE batches (id INT PRIMARY KEY, state VARCHAR(10));
-- stream
INSERT INTO batches VALUES (1,'queued');
START TRANSACTION;
UPDATE batches SET state='running';
INSERT INTO stock WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i+1 FROM n WHERE i<39) SELECT a.i*200+b.i, b.i, RPAD(a.i*200+b.i,160,'x') FROM n a CROSS JOIN n b;
UPDATE stock SET qty=qty+1;
DELETE FROM stock WHERE id%2=1;
UPDATE batches SET state='done';
COMMIT;
INSERT INTO batches VALUES (2,'queued');
