-- Transactions whose GTIDs have tags, which open with an event of another format.
-- servers: 8.4 9
CREATE TABLE tasks (id INT PRIMARY KEY);
SET gtid_next='AUTOMATIC:early';
INSERT INTO tasks VALUES (1);
-- stream
SET gtid_next='AUTOMATIC:admin_job';
INSERT INTO tasks VALUES (2);
ALTER TABLE tasks ADD n INT;
SET gtid_next='AUTOMATIC';
UPDATE tasks SET n=1;
