-- VECTOR columns, beside text whose character set the table map counts.
-- servers: 9 mariadb-11.8
CREATE TABLE embeddings (id INT PRIMARY KEY, v VECTOR(2), label VARCHAR(9) CHARACTER SET latin1);
INSERT INTO embeddings VALUES (1,x'0000803F000000C0','é');
-- stream
INSERT INTO embeddings VALUES (2,x'CDCCCC3D00000000','ü'),(3,NULL,NULL);
ALTER TABLE embeddings ADD w VECTOR(1) AFTER id;
UPDATE embeddings SET w=x'0000803F';
DROP TABLE embeddings;
