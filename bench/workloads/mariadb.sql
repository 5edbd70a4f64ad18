-- 600000 records: transactions of ten inserts and ten updates, on MariaDB.
-- server: mariadb-11.8
-- set: debezium.source.connector.class=io.debezium.connector.mariadb.MariaDbConnector
-- set: debezium.source.database.ssl.mode=disable
CREATE TABLE visits (
  id BIGINT PRIMARY KEY,
  path VARCHAR(120) NOT NULL,
  referrer VARCHAR(200),
  millis INT NOT NULL,
  seen DATETIME(3) NOT NULL
);
CREATE PROCEDURE churn(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    START TRANSACTION;
    INSERT INTO visits
      WITH RECURSIVE s(n) AS (SELECT i * 10 UNION ALL SELECT n + 1 FROM s WHERE n < i * 10 + 9)
      SELECT n, CONCAT('/catalogue/', MD5(n)), IF(n % 3, CONCAT('https://example.com/search?q=', n), NULL),
        n % 977, '2026-01-01' + INTERVAL n SECOND FROM s;
    UPDATE visits SET millis = millis + 1 WHERE id >= i * 10;
    COMMIT;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL churn(30000);
