-- Run once, when the MySQL of compose.yaml first starts.
CREATE USER tailrace IDENTIFIED BY 'trial-capture';
GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO tailrace;

CREATE DATABASE shop;
CREATE TABLE shop.products (
  id INT PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(80) NOT NULL,
  stock INT NOT NULL
);
INSERT INTO shop.products (name, stock) VALUES ('Kettle', 12), ('Teapot', 30), ('Mug', 200);
