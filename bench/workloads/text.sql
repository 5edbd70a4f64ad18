-- 150000 records: inserts with 3 KB of text in several scripts, with quotes, line ends and emoji.
CREATE TABLE articles (id INT PRIMARY KEY, title VARCHAR(200) NOT NULL, body MEDIUMTEXT NOT NULL);
CREATE PROCEDURE fill(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    INSERT INTO articles
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 99)
      SELECT i * 100 + n, CONCAT('Überblick ', n), REPEAT(CONCAT(
        'Отгрузка задержана из-за погоды, и клиент попросил "перезвонить завтра".\n',
        '配送は天候のため遅れています。お客様には明日あらためてご連絡します。',
        '배송이 날씨 때문에 늦어지고 있습니다. 🚚 The parcel is ', MD5(n), ', and waits at the depot.\n'
      ), 4 + n % 9) FROM s;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL fill(1500);
