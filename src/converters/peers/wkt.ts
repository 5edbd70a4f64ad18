const TYPES = ['POINT', 'LINESTRING', 'POLYGON', 'MULTIPOINT', 'MULTILINESTRING', 'MULTIPOLYGON'];
const COLLECTION = 'GEOMETRYCOLLECTION';

/** Well-known binary, in two dimensions, as the well-known text that Maxwell's library writes. */
export function wktOf(wkb: Buffer): string {
  const view = new DataView(wkb.buffer, wkb.byteOffset, wkb.length);
  let at = 0;
  let isLittle = true;
  const integer = (): number => view.getUint32((at += 4) - 4, isLittle);
  const coordinate = (): number => view.getFloat64((at += 8) - 8, isLittle);
  const point = (): string => `${coordinate()} ${coordinate()}`;
  const list = (item: () => string): string => {
    const items: string[] = [];
    for (let left = integer(); left > 0; left--) items.push(item());
    return items.length > 0 ? `(${items.join(', ')})` : 'EMPTY';
  };
  const geometry = (isNamed: boolean): string => {
    isLittle = wkb[at++] === 1;
    const type = TYPES[integer() - 1] ?? COLLECTION;
    return isNamed ? `${type} ${body(type)}` : body(type);
  };
  const body = (type: string): string => {
    if (type === 'POINT') return `(${point()})`;
    if (type === 'LINESTRING') return list(point);
    return list(() => (type === 'POLYGON' ? list(point) : geometry(type === COLLECTION)));
  };
  return geometry(true);
}
