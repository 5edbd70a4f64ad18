-- 2000000 records: inserts of three columns, 500 a transaction.
CREATE TABLE votes (id INT PRIMARY KEY, voter INT NOT NULL, up TINYINT NOT NULL);
CREATE PROCEDURE fill(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    INSERT INTO votes
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 499)
      SELECT i * 500 + n, (i * 31 + n * 7919) % 1000003, n % 2 FROM s;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL fill(4000);
