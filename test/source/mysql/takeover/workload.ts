export const BEFORE_SNAPSHOT = `
  CREATE DATABASE shop; CREATE DATABASE attic; USE shop;
  CREATE TABLE a (id INT PRIMARY KEY, name VARCHAR(4000), old BOOLEAN);
  INSERT INTO a VALUES (1, 'one', 1), (2, 'two', 0), (3, 'three', 1)`;

/** Leaves history that is wrong if any of it is applied twice, too early or not at all. */
export const streamed = (isMariaDb) => `
  INSERT INTO a VALUES (4, 'four', 1), (5, 'five', 0);
  BEGIN;
  INSERT INTO a VALUES (6, REPEAT('x', 3000), 1), (7, REPEAT('y', 3000), 1),
    (8, REPEAT('z', 3000), 1), (9, REPEAT('w', 3000), 1);
  UPDATE a SET name = 'short' WHERE id > 6;
  UPDATE a SET id = id + 100 WHERE id < 3;
  DELETE FROM a WHERE id IN (4, 5);
  COMMIT;
  CREATE TABLE b (id INT PRIMARY KEY, flag BOOLEAN, size ENUM('s', 'm'));
  INSERT INTO b VALUES (1, TRUE, 'm');
  ALTER TABLE a ADD fresh BOOL AFTER id;
  INSERT INTO a VALUES (10, TRUE, 'ten', 1);
  RENAME TABLE a TO swap, b TO a, swap TO b;
  FLUSH BINARY LOGS;
  ${isMariaDb ? '' : 'SET binlog_transaction_compression = ON;'}
  BEGIN;
  INSERT INTO a VALUES (2, FALSE, 's'), (3, TRUE, 's');
  INSERT INTO b VALUES (11, FALSE, 'eleven', 0);
  COMMIT;
  ${isMariaDb ? '' : 'SET binlog_transaction_compression = OFF;'}
  CREATE TABLE c (PRIMARY KEY (id)) SELECT id, size FROM a;
  RENAME TABLE a TO attic.a;
  ALTER TABLE attic.a CHANGE flag banner BOOLEAN;
  INSERT INTO attic.a VALUES (4, TRUE, 'm');
  INSERT INTO c VALUES (998, 's'), (999, 'm')`;
