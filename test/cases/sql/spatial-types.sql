-- Every spatial type, with and without an SRID, between columns whose character sets the table map counts.
-- servers: mysql mariadb
CREATE TABLE places (id INT PRIMARY KEY, name VARCHAR(9) CHARACTER SET latin1, spot POINT NOT NULL, label VARCHAR(9), shape GEOMETRY, SPATIAL KEY (spot));
INSERT INTO places VALUES (1,'é',POINT(1,2),'é',ST_GeomFromText('LINESTRING(0 0,1 1)',3857));
-- stream
INSERT INTO places VALUES (2,'ü',POINT(-1.5,0),'ü',ST_GeomFromText('GEOMETRYCOLLECTION EMPTY'));
UPDATE places SET shape=ST_GeomFromText('POINT(10 20)',4326) WHERE id=1;
CREATE TABLE shapes (id INT PRIMARY KEY, a LINESTRING, b POLYGON, c MULTIPOINT, d MULTILINESTRING, e MULTIPOLYGON, f GEOMETRYCOLLECTION, g POINT /*!80003 SRID 4326 */);
INSERT INTO shapes (id,b,c,g) VALUES (1,ST_GeomFromText('POLYGON((0 0,1 0,1 1,0 0))'),ST_GeomFromText('MULTIPOINT(1 1,2 2)'),ST_GeomFromText('POINT(1 2)',4326));
DELETE FROM shapes;
