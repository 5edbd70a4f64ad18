-- Defaults written as expressions or odd literals, CHECK constraints, and virtual and stored generated columns placed between ordinary ones.
-- servers: mysql
CREATE TABLE line_items (id INT PRIMARY KEY, qty INT NOT NULL DEFAULT '1', gross DECIMAL(10,2) AS (qty*price) VIRTUAL, price DECIMAL(8,2) NOT NULL DEFAULT .5, label VARCHAR(30) GENERATED ALWAYS AS (CONCAT('x',qty,', (net)')) STORED NOT NULL, CHECK (qty > 0 AND price NOT IN (-1,-2)));
INSERT INTO line_items (id,qty,price) VALUES (1,2,3.25);
-- stream
INSERT INTO line_items (id) VALUES (2);
CREATE TABLE offers (id INT PRIMARY KEY, starts DATE DEFAULT (CURDATE()), token BINARY(16) DEFAULT (UUID_TO_BIN('00112233-4455-6677-8899-aabbccddee00')), tags JSON DEFAULT (JSON_ARRAY()), terms TEXT DEFAULT (_utf8mb4'none, yet'), ratio DOUBLE DEFAULT +1.5E-3, whole INT DEFAULT 2.0, spaced BIGINT DEFAULT ' 12', mask INT DEFAULT 0x1F, bits BIT(3) DEFAULT b'101', greeting VARCHAR(12) DEFAULT 'good ' 'day', touched DATETIME(3) DEFAULT NOW(3) ON UPDATE LOCALTIMESTAMP(3), CONSTRAINT sane CHECK (ratio < 1) NOT ENFORCED);
SET timestamp=1700000000.25;
INSERT INTO offers (id) VALUES (1);
UPDATE offers SET whole=3;
ALTER TABLE line_items ADD COLUMN is_bulk BOOLEAN AS (qty >= 10) AFTER id;
UPDATE line_items SET qty=qty+10;
ALTER TABLE line_items DROP COLUMN gross;
ALTER TABLE line_items MODIFY label VARCHAR(30) NOT NULL;
UPDATE line_items SET label='plain now' WHERE id=1;
DELETE FROM line_items WHERE id=2;
