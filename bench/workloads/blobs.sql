-- 20000 records: inserts with 16 KB of binary data.
CREATE TABLE files (id INT PRIMARY KEY, content MEDIUMBLOB NOT NULL);
CREATE PROCEDURE fill(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    INSERT INTO files
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 9)
      SELECT i * 10 + n, REPEAT(UNHEX(SHA2(i * 10 + n, 512)), 256) FROM s;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL fill(2000);
