-- 1000000 records: an initial snapshot of one table.
CREATE TABLE orders (
  id BIGINT PRIMARY KEY,
  customer_id INT NOT NULL,
  status ENUM('new', 'paid', 'shipped', 'void') NOT NULL,
  total DECIMAL(12, 2) NOT NULL,
  currency CHAR(3) NOT NULL,
  email VARCHAR(120),
  address VARCHAR(255),
  gift TINYINT,
  weight DOUBLE,
  attrs JSON,
  placed_at DATETIME(6) NOT NULL,
  updated_at TIMESTAMP NULL
);
CREATE PROCEDURE fill(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    INSERT INTO orders
    SELECT id, (id * 7919) % 100000, 1 + id % 4, (id * 37) % 99999 / 100, 'EUR',
      CONCAT('user', id, '@example.com'), CONCAT(id % 1000, ' Rue de l''Église, ', MD5(id)),
      id % 2, id % 1000 / 7, JSON_OBJECT('sku', CONCAT('A-', id % 1000), 'qty', id % 9),
      '2026-01-01' + INTERVAL id * 1234567 MICROSECOND, '2026-01-01' + INTERVAL id SECOND
    FROM (
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 999)
      SELECT i * 1000 + n AS id FROM s
    ) ids;
    SET i = i + 1;
  END WHILE;
END;
CALL fill(1000);
