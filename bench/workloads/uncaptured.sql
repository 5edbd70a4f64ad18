-- 2 records: one before and one after 4,000,000 rows of a table that is not captured.
-- skipped: 4000000
-- set: debezium.source.table.include.list=shop.marks
CREATE TABLE marks (id INT PRIMARY KEY);
CREATE TABLE samples (sensor INT, value DOUBLE, unit VARCHAR(40), taken DATETIME(3));
CREATE PROCEDURE fill(rounds INT) BEGIN
  WHILE rounds > 0 DO
    INSERT INTO samples
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 99)
      SELECT n, n / 7, 'degrees Celsius, in the shade', NOW(3) FROM s;
    SET rounds = rounds - 1;
  END WHILE;
END;
-- stream
INSERT INTO marks VALUES (1);
CALL fill(40000);
INSERT INTO marks VALUES (2);
