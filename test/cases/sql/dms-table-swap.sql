-- An online schema change in the style of Aliyun DMS: the copy is made by CREATE TABLE, and swapped in by two renames.
-- servers: mysql mariadb
CREATE TABLE orders (id INT PRIMARY KEY, total INT);
INSERT INTO orders VALUES (1,10);
-- stream
/* query from dms */ CREATE TABLE `tp_1234_ogl_orders` (id BIGINT PRIMARY KEY, hint VARCHAR(20));
/* query from dms */ CREATE TABLE `tp_1234_ogt_orders` (id INT PRIMARY KEY, total INT);
/* query from dms */ ALTER TABLE `tp_1234_ogt_orders` ADD currency CHAR(3) DEFAULT 'CNY' AFTER id;
INSERT IGNORE INTO tp_1234_ogt_orders (id,total) SELECT id, total FROM orders;
ALTER TABLE orders RENAME tp_1234_del_orders;
ALTER TABLE tp_1234_ogt_orders RENAME orders;
UPDATE orders SET total=11;
DROP TABLE tp_1234_ogl_orders, tp_1234_del_orders;
