-- 200000 records: inserts of nested JSON documents of 1 KB.
CREATE TABLE events (id BIGINT PRIMARY KEY, payload JSON NOT NULL);
CREATE PROCEDURE fill(rounds INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < rounds DO
    INSERT INTO events
      WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 99)
      SELECT i * 100 + n, JSON_OBJECT(
        'session', MD5(i), 'at', 1767225600000 + i * 100 + n, 'returning', n % 3 = 0, 'coupon', NULL,
        'client', JSON_OBJECT('agent', 'Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101', 'locale', 'fr-CA',
          'screen', JSON_ARRAY(1920, 1080), 'place', JSON_OBJECT('city', 'Montréal', 'lat', 45.5e0 + n / 1e3, 'lon', -73.6e0)),
        'lines', (SELECT JSON_ARRAYAGG(JSON_OBJECT('sku', CONCAT('A-', i + k), 'quantity', k, 'price', (n * 100 + k * 25) / 1e2,
            'title', 'Walnut side table, oiled', 'tags', JSON_ARRAY('home', 'wood')))
          FROM JSON_TABLE('[1,2,3,4,5,6]', '$[*]' COLUMNS (k INT PATH '$')) ks)
      ) FROM s;
    SET i = i + 1;
  END WHILE;
END;
-- stream
CALL fill(2000);
