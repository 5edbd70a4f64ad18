-- 400000 records: transactions of four rows, spread over 5,000 tables that share one topic.
-- set: debezium.transforms=merge
-- set: debezium.transforms.merge.type=org.apache.kafka.connect.transforms.RegexRouter
-- set: debezium.transforms.merge.regex=.*
-- set: debezium.transforms.merge.replacement=tenants
-- topic: tenants
CREATE PROCEDURE each_table(statement TEXT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < 5000 DO
    SET @statement = REPLACE(statement, '#', i);
    PREPARE prepared FROM @statement;
    EXECUTE prepared;
    SET i = i + 1;
  END WHILE;
END;
CREATE PROCEDURE fill(rounds INT) BEGIN
  WHILE rounds > 0 DO
    CALL each_table('INSERT INTO tenant# (name, total, placed_at) VALUES
      (MD5(#), 1.25, NOW()), (''second'', #, NOW()), (''third'', 0, NOW()), (NULL, NULL, NULL)');
    SET rounds = rounds - 1;
  END WHILE;
END;
CALL each_table('CREATE TABLE tenant# (
  id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(60), total DECIMAL(10, 2), placed_at DATETIME)');
-- stream
CALL fill(20);
