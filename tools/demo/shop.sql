CREATE DATABASE shop;
USE shop;

CREATE TABLE customers (
  id INT PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(80) NOT NULL,
  city VARCHAR(80)
);
CREATE TABLE products (
  id INT PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(80) NOT NULL,
  price DECIMAL(8, 2) NOT NULL,
  stock INT NOT NULL
);
CREATE TABLE orders (
  id INT PRIMARY KEY AUTO_INCREMENT,
  customer_id INT NOT NULL,
  product_id INT NOT NULL,
  total DECIMAL(8, 2) NOT NULL,
  status ENUM('new', 'paid', 'shipped') NOT NULL DEFAULT 'new',
  placed_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

INSERT INTO customers (name, city) VALUES
  ('Corner Café', 'Zürich'), ('Harbour Hotel', 'Bergen'), ('Mill Bakery', NULL);
INSERT INTO products (name, price, stock) VALUES
  ('Kettle', 34.90, 500), ('Teapot', 21.50, 500), ('Mug', 7.25, 500);
