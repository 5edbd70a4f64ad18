-- 150000 records: inserts of 200 columns, a quarter of them non-ASCII text.
SET group_concat_max_len = 100000;
WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 199)
SELECT CONCAT('CREATE TABLE readings (id INT PRIMARY KEY, ', GROUP_CONCAT(
  'c', n, ELT(1 + n % 4, ' INT', ' VARCHAR(40)', ' DECIMAL(12,2)', ' DATETIME') ORDER BY n), ')')
INTO @create FROM s;
PREPARE creation FROM @create;
EXECUTE creation;
CREATE PROCEDURE fill(rounds INT) BEGIN
  SET group_concat_max_len = 100000;
  WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 199)
  SELECT CONCAT('INSERT INTO readings SELECT id, ', GROUP_CONCAT(ELT(1 + n % 4,
      CONCAT('id * ', n), 'CONCAT(''値 '', id)', CONCAT('id / ', n), '''2026-01-01'' + INTERVAL id SECOND'
    ) ORDER BY n), ' FROM (
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 199)
      SELECT ? * 200 + n AS id FROM s) ids')
  INTO @insert FROM s;
  PREPARE insertion FROM @insert;
  SET @i = 0;
  WHILE @i < rounds DO
    EXECUTE insertion USING @i;
    SET @i = @i + 1;
  END WHILE;
END;
-- stream
CALL fill(750);
