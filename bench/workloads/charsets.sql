-- 500000 records: inserts of text in latin1, cp1251, GBK and Shift JIS.
CREATE TABLE contacts (
  id INT PRIMARY KEY,
  western VARCHAR(200) CHARACTER SET latin1,
  cyrillic VARCHAR(200) CHARACTER SET cp1251,
  chinese VARCHAR(200) CHARACTER SET gbk,
  japanese VARCHAR(200) CHARACTER SET sjis
);
CREATE PROCEDURE fill(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    INSERT INTO contacts
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 199)
      SELECT i * 200 + n, REPEAT('Größere Straße, côté été. ', 1 + n % 5), REPEAT('Улица Зелёная, дом 7. ', 1 + n % 4),
        REPEAT('朝阳区建国路八十八号，', 1 + n % 6), REPEAT('港区みなと三丁目、', 1 + n % 3) FROM s;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL fill(2500);
