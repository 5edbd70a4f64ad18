-- An index on an expression adds a hidden column to the table, in the middle once more columns follow.
-- servers: mysql
CREATE TABLE contacts (id INT PRIMARY KEY, phone VARCHAR(20), tags JSON, KEY last4 ((RIGHT(phone,4))), KEY by_tag ((CAST(tags->'$[*]' AS UNSIGNED ARRAY))));
INSERT INTO contacts VALUES (1,'5550101','[1,2]');
-- stream
INSERT INTO contacts VALUES (2,'5550102','[3]');
ALTER TABLE contacts ADD COLUMN score INT UNSIGNED, ADD COLUMN city CHAR(5) CHARACTER SET latin1;
UPDATE contacts SET score=4000000000, city='Köln', phone='5550199' WHERE id=1;
CREATE UNIQUE INDEX doubled ON contacts ((id*2));
UPDATE contacts SET tags='[9]';
ALTER TABLE contacts DROP INDEX last4;
DELETE FROM contacts WHERE id=2;
CREATE TABLE notes (body TEXT, n INT, KEY ((n+1)), FULLTEXT (body));
INSERT INTO notes VALUES ('a b',1),('c',NULL);
UPDATE notes SET n=7 WHERE n=1;
DELETE FROM notes WHERE n IS NULL;
