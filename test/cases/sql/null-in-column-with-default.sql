-- An explicit NULL in a nullable column that has a default must stay NULL, also after the default or the nullability changes.
-- servers: mysql mariadb
CREATE TABLE products (id INT PRIMARY KEY, colour VARCHAR(20) DEFAULT 'white', stock INT DEFAULT 5, price DECIMAL(6,2) DEFAULT '9.90', active BOOLEAN DEFAULT TRUE, launch DATE DEFAULT '2020-01-01', tier ENUM('low','high') DEFAULT 'high', word VARCHAR(8) DEFAULT 'NULL', sku VARCHAR(12) NOT NULL DEFAULT 'none');
INSERT INTO products VALUES (1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'a');
INSERT INTO products (id) VALUES (2);
-- stream
INSERT INTO products VALUES (11,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'b');
INSERT INTO products (id) VALUES (12);
UPDATE products SET colour=NULL, stock=NULL, word=NULL WHERE id=2;
ALTER TABLE products ALTER COLUMN stock SET DEFAULT -1, ALTER colour DROP DEFAULT;
INSERT INTO products (id,colour,stock) VALUES (13,'',NULL);
ALTER TABLE products CHANGE sku sku VARCHAR(12);
INSERT INTO products (id,colour,sku) VALUES (14,NULL,NULL);
DELETE FROM products WHERE id=1;
