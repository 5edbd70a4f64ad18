-- Labels outside the Basic Multilingual Plane, and labels that really hold a question mark, in tables that are declared, copied and then altered.
-- servers: mysql mariadb
CREATE TABLE polls (id INT PRIMARY KEY, answer ENUM('yes','why?','?'));
INSERT INTO polls VALUES (1,'why?');
-- stream
INSERT INTO polls VALUES (2,'?');
CREATE TABLE reactions (
  `id` INT AUTO_INCREMENT UNIQUE,
  `kind` ENUM('👍','🎉','ok?') COLLATE utf8mb4_bin
);
INSERT INTO reactions VALUES (1,'🎉'),(2,'ok?');
CREATE TABLE `surveys` (
  `id` int NOT NULL,
  `answer` enum('yes','not sure?') DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO surveys VALUES (1,'not sure?');
CREATE TABLE polls_copy LIKE polls;
INSERT INTO polls_copy SELECT * FROM polls;
DROP TABLE polls, reactions, surveys, polls_copy;
