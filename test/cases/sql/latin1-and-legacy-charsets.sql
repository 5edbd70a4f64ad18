-- One table whose columns each use another character set: latin1 (really Windows-1252, with its five unassigned bytes), Cyrillic, Chinese, Japanese, Korean, UTF-16 and UTF-32.
-- servers: mysql mariadb
CREATE TABLE labels (id INT PRIMARY KEY, west VARCHAR(40), cyr VARCHAR(20) CHARACTER SET cp1251, cn TEXT CHARACTER SET gbk, jp VARCHAR(20) CHARACTER SET sjis, euc VARCHAR(20) CHARACTER SET ujis, kr CHAR(8) CHARACTER SET euckr, u16 CHAR(8) CHARACTER SET utf16, u32 VARCHAR(8) CHARACTER SET utf32, u8 VARCHAR(20) CHARACTER SET utf8mb4) DEFAULT CHARSET=LATIN1;
INSERT INTO labels VALUES (1,'5 € – “Œuf” ™','Корзина','购物车','表示ｶｰﾄ','買い物','장바구니','🛒 a','🛒b','🛒 ñ');
INSERT INTO labels (id,west) VALUES (2,_latin1 x'818D8F909DFF');
-- stream
INSERT INTO labels VALUES (11,'5 € – “Œuf” ™','Корзина','购物车','表示ｶｰﾄ','買い物','장바구니','🛒 a','🛒b','🛒 ñ');
INSERT INTO labels (id,west) VALUES (12,_latin1 x'818D8F909DFF'),(13,_latin1 x'636166C3A9');
INSERT INTO labels (id,u8) VALUES (14,_utf8mb4 x'EFBBBF61006200');
UPDATE labels SET cyr='Ёлка №5', west='Straße' WHERE id=1;
DELETE FROM labels WHERE id=2;
