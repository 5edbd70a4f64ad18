-- ALTERs whose clauses depend on each other: AFTER a column renamed later in the statement, two names swapped, a name dropped and re-added, a key renamed in another letter case.
-- servers: mysql
CREATE TABLE tasks (TaskID INT PRIMARY KEY, item_id INT, low INT, high INT, note VARCHAR(20));
INSERT INTO tasks VALUES (1,100,1,9,'one'),(2,200,2,8,'two');
-- stream
ALTER TABLE tasks ADD COLUMN owner_kind VARCHAR(10) DEFAULT 'item' AFTER owner_id, CHANGE COLUMN item_id owner_id INT;
INSERT INTO tasks (TaskID,owner_id,owner_kind,low,high,note) VALUES (3,300,'cart',3,7,'three');
ALTER TABLE tasks RENAME COLUMN low TO high, RENAME COLUMN high TO low;
INSERT INTO tasks (TaskID,owner_id,low,high,note) VALUES (4,400,4,6,'four');
ALTER TABLE tasks MODIFY low INT FIRST, MODIFY owner_id INT AFTER high;
INSERT INTO tasks (TaskID,owner_id,low,high,note) VALUES (5,500,-5,55,'five');
ALTER TABLE tasks DROP note, ADD note INT UNSIGNED AFTER taskid;
ALTER TABLE tasks CHANGE TASKID task_id INT NOT NULL;
ALTER TABLE tasks ADD (due DATE, done BIT(1) DEFAULT b'0'), ALGORITHM=INSTANT;
UPDATE tasks SET note=4000000000, due='2025-05-05';
DELETE FROM tasks WHERE task_id=2;
