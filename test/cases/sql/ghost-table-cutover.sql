-- An online schema change in the gh-ost style: a shadow table is altered, filled and swapped in by one RENAME while writes go on.
-- servers: mysql mariadb
CREATE TABLE invoices (id INT NOT NULL AUTO_INCREMENT PRIMARY KEY, legacy_ref CHAR(4), total DECIMAL(8,2) NOT NULL, memo VARCHAR(30));
INSERT INTO invoices VALUES (1,'A1',10.50,'first'),(2,'A2',20.00,NULL);
-- stream
create /* migration */ table `shop`.`_invoices_ghc` (id bigint unsigned auto_increment, hint varchar(64) charset ascii not null, value varchar(255) charset ascii not null, primary key(id), unique key by_hint(hint)) auto_increment=256;
create /* migration */ table `shop`.`_invoices_gho` like `shop`.`invoices`;
alter /* migration */ table `shop`.`_invoices_gho` drop column legacy_ref, add column currency char(3) not null default 'EUR' after total, modify id bigint not null auto_increment;
insert into _invoices_ghc (hint,value) values ('state','copying');
insert ignore into _invoices_gho (id,total,memo) select id,total,memo from invoices force index (primary) lock in share mode;
INSERT INTO invoices VALUES (3,'A3',30.25,'during copy');
replace into _invoices_gho (id,total,memo) values (3,30.25,'during copy');
create /* migration */ table `shop`.`_invoices_del` (id int primary key) comment='placeholder';
drop /* migration */ table if exists `shop`.`_invoices_del`;
rename /* migration */ table `shop`.`invoices` to `shop`.`_invoices_del`, `shop`.`_invoices_gho` to `shop`.`invoices`;
INSERT INTO invoices VALUES (5000000000,40.00,'CHF','after swap');
UPDATE invoices SET currency='GBP' WHERE id=1;
drop table `_invoices_ghc`, `_invoices_del`;
DELETE FROM invoices WHERE id=2;
