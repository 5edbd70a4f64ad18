-- Restoring a dump over a live table: versioned comments that are really code, comments that are not, quotes inside COMMENT text, LOCK TABLES and DISABLE KEYS.
-- servers: mysql
CREATE TABLE coupons (id INT PRIMARY KEY, code VARCHAR(8));
INSERT INTO coupons VALUES (1,'OLD');
-- stream
/*!40014 SET @old_fk=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
DROP TABLE IF EXISTS `coupons`;
CREATE TABLE `coupons` (
  `id` int unsigned NOT NULL AUTO_INCREMENT COMMENT 'the "public" id, it''s (mostly) stable; see /* notes */',
  `code` varchar(16) /*!40101 CHARACTER SET latin1 */ NOT NULL, # `ghost` int,
  `secret` int DEFAULT '7' /*!80023 INVISIBLE */, /* `ghost2` int, */
  /*!50700 `rules` json DEFAULT NULL, */
  /*!99999 `future` int, */
  `cut` decimal(5,2) DEFAULT "1.50" COMMENT 'ends in a backslash \\', -- it's a remark, with a quote
  PRIMARY KEY (`id`) USING BTREE,
  KEY `by_code` (`code`(4)) KEY_BLOCK_SIZE=8 COMMENT 'PRIMARY KEY (code)'
) /*!50100 TABLESPACE `innodb_file_per_table` */ ENGINE=InnoDB AUTO_INCREMENT=40 DEFAULT CHARSET=utf8mb4 ROW_FORMAT=COMPRESSED KEY_BLOCK_SIZE=8 STATS_PERSISTENT=0 /*!80016 ENCRYPTION='N' */ COMMENT='CHARSET=latin1';
LOCK TABLES `coupons` WRITE;
/*!40000 ALTER TABLE `coupons` DISABLE KEYS */;
INSERT INTO `coupons` (`id`,`code`,`secret`,`rules`,`cut`) VALUES (1,'ÉTÉ',1,'{\"min\": 5}',10.00),(4000000000,'WINTER',2,NULL,NULL);
/*!40000 ALTER TABLE `coupons` ENABLE KEYS */;
UNLOCK TABLES;
/*!50001 ALTER TABLE `coupons` ADD COLUMN `uses` int DEFAULT 0 AFTER `id` */;
/*!40014 SET FOREIGN_KEY_CHECKS=@old_fk */;
/* deploy 42 */ ALTER TABLE coupons /* DROP COLUMN code, */ ADD note TINYTEXT;
UPDATE coupons SET uses=uses+1, note='restored';
