-- 600000 records: updates, deletes and their tombstones over three tables, 100 rows a statement.
CREATE TABLE accounts (
  id BIGINT PRIMARY KEY,
  owner VARCHAR(60) NOT NULL,
  balance DECIMAL(30,8) NOT NULL,
  seen DATETIME(3) NOT NULL
);
CREATE TABLE notes (
  id BIGINT PRIMARY KEY,
  body VARCHAR(300) CHARACTER SET latin1,
  score FLOAT
);
CREATE TABLE tokens (id BINARY(16) PRIMARY KEY, n INT NOT NULL, KEY (n));
CREATE PROCEDURE churn(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  DECLARE base BIGINT DEFAULT 1500000000000000000;
  WHILE i < rounds DO
    INSERT INTO accounts
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 99)
      SELECT base + i * 100 + n, CONCAT('owner ', MD5(n)), n * 1234567.891, '2026-01-01' + INTERVAL n SECOND FROM s;
    INSERT INTO notes
      SELECT id, REPEAT('déjà vu, ', 1 + id % 20), id % 1000 / 7 FROM accounts WHERE id >= base + i * 100;
    INSERT INTO tokens SELECT UNHEX(MD5(id)), i FROM accounts WHERE id >= base + i * 100;
    UPDATE accounts SET balance = balance + 0.00000001 WHERE id >= base + i * 100;
    DELETE FROM tokens WHERE n = i;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL churn(1000);
