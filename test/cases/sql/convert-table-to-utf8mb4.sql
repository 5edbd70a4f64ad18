-- Changing a table's default character set leaves its columns alone; CONVERT TO rewrites them all; MODIFY without a character set adopts the table's.
-- servers: mysql mariadb
CREATE TABLE reviews (id INT PRIMARY KEY, title VARCHAR(100), body TEXT, mood ENUM('poor','good'), photo BLOB) DEFAULT CHARSET=latin1;
INSERT INTO reviews VALUES (1,'Très bien','Größe passt','good',x'E9E8');
-- stream
INSERT INTO reviews VALUES (2,'Médiocre','für 3 €','poor',x'E9');
ALTER TABLE reviews DEFAULT CHARACTER SET utf8mb4;
ALTER TABLE reviews ADD COLUMN reply VARCHAR(40);
INSERT INTO reviews VALUES (3,'Déjà vu','még latin','poor',x'E9','merci 🙂');
ALTER TABLE reviews MODIFY title VARCHAR(100);
INSERT INTO reviews VALUES (4,'Été 🌞','smörgås','good',x'E9','é');
ALTER TABLE reviews CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
INSERT INTO reviews VALUES (5,'Naïve 🎁','全部 ok','poor',x'E9','ü');
UPDATE reviews SET body=CONCAT(body,' ✓');
