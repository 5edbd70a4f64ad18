-- One statement that writes several tables: outer joins (whose table maps may call every column nullable), views, triggers and routines.
-- servers: mysql mariadb
CREATE TABLE parents (id INT PRIMARY KEY, n INT NOT NULL);
CREATE TABLE children (id INT PRIMARY KEY, parent INT NOT NULL, n INT NOT NULL, note VARCHAR(10));
CREATE TABLE audit (id INT PRIMARY KEY, what VARCHAR(10) NOT NULL);
INSERT INTO parents VALUES (1,0),(2,0),(3,0);
INSERT INTO children VALUES (10,1,0,NULL),(20,2,0,'x');
-- stream
UPDATE parents p LEFT JOIN children c ON c.parent=p.id SET p.n=p.n+1, c.n=c.n+5;
DELETE c FROM parents p LEFT JOIN children c ON c.parent=p.id WHERE p.id<>1;
CREATE VIEW small_parents AS SELECT id, n FROM parents WHERE id<3;
UPDATE small_parents SET n=9;
CREATE TRIGGER fill BEFORE INSERT ON children FOR EACH ROW BEGIN SET NEW.n=IFNULL(NEW.n,42); INSERT INTO audit VALUES (NEW.id,'insert'); END;
INSERT INTO children VALUES (30,3,NULL,'filled');
CREATE PROCEDURE grow() BEGIN CREATE TABLE grown (id INT PRIMARY KEY, a INT); SET @sql='ALTER TABLE grown ADD b CHAR(2) FIRST'; PREPARE s FROM @sql; EXECUTE s; INSERT INTO grown VALUES ('b',1,2); END;
CALL grow();
DROP TRIGGER fill;
DELETE parents, children FROM parents JOIN children ON children.parent=parents.id;
