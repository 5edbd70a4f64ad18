// What happens to the table of a case. `@` stands for its name.

const PEOPLE = `
  CREATE TABLE @ (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, city VARCHAR(40),
    score DECIMAL(8,2), level SMALLINT NOT NULL DEFAULT 3);
  INSERT INTO @ VALUES (1, 'Zoë', NULL, -12.50, 7);`;

const UPDATE = "UPDATE @ SET city = 'Oslo', level = 8;";

const OUTBOX = `
  CREATE TABLE @ (id CHAR(2) PRIMARY KEY, aggregatetype VARCHAR(20) NOT NULL,
    aggregateid VARCHAR(20), type VARCHAR(20), payload TEXT, shard INT);`;

export const TABLES = {
  insert: PEOPLE,
  update: PEOPLE + UPDATE,
  life: `${PEOPLE} ${UPDATE} DELETE FROM @;`,
  keyChange: `${PEOPLE} UPDATE @ SET id = 2;`,
  types: `
    CREATE TABLE @ (id INT PRIMARY KEY, big BIGINT, ratio DOUBLE, price DECIMAL(30,4),
      digits VARCHAR(20), word VARCHAR(60), flag BOOLEAN, raw VARBINARY(8));
    INSERT INTO @ VALUES
      (1, -9007199254740, 2.75, -12.5000, '42', 'true', TRUE, x'00ff80'),
      (2, 5000000000, -0.25, 123456789012345678901.0001, '-7', 'Grüße aus Köln, 東京 😀', FALSE, ''),
      (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL);`,
  times: `
    CREATE TABLE @ (id INT PRIMARY KEY, at DATETIME(3), fine DATETIME(6), stamp TIMESTAMP(3) NULL,
      day DATE, seconds BIGINT, written VARCHAR(40));
    SET time_zone = '+00:00';
    INSERT INTO @ VALUES
      (1, '2024-07-01 15:04:05.006', '2024-01-15 10:00:00.123456', '2024-07-01 23:30:00.125',
        '2024-07-01', 1719846245, '01/07/2024 17:04 +0200'),
      (2, '2024-03-10 02:30:00', '2024-11-03 01:30:00', '2024-03-10 05:00:00.001',
        '1969-12-31', -86401, '31/12/1969 23:59 -0330'),
      (3, NULL, NULL, NULL, NULL, NULL, NULL);`,
  outbox: `${OUTBOX}
    INSERT INTO @ VALUES ('e1', 'order', '17', 'Placed', '{"total": 5}', 2),
      ('e2', 'order', NULL, 'Gone', NULL, NULL), ('e3', 'order', '18', NULL, ' ', 0);
    UPDATE @ SET type = 'Late' WHERE id = 'e1';
    DELETE FROM @ WHERE id = 'e1';`,
  jsonOutbox: `${OUTBOX}
    INSERT INTO @ (id, aggregatetype, aggregateid, payload) VALUES
      ('e1', 'order', '1', '{"z":1,"7":5000000000,"f":1.0,"s":"é","b":true,"n":null,"e":[],
        "o":{"a-b":[1,2]},"lines":[{"q":1},{"q":2}],"m":[["a"],["b"]]}'),
      ('e2', 'order', '2', '{"mixed":[1,"a"]}'), ('e3', 'order', '3', 'plain');`,
};
