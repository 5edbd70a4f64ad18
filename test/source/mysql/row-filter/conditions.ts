export const COLUMNS = `(id INT PRIMARY KEY, n INT, big BIGINT UNSIGNED, price DECIMAL(30,4),
  ratio FLOAT, flag BOOLEAN, bits BIT(9), y YEAR, day DATE, at DATETIME(6), stamp TIMESTAMP(3) NULL,
  span TIME(2), word VARCHAR(20), general VARCHAR(20) COLLATE utf8mb4_general_ci,
  uca VARCHAR(20) COLLATE utf8mb4_unicode_ci, exact VARCHAR(20) COLLATE utf8mb4_bin,
  latin CHAR(20) COLLATE latin1_swedish_ci, state ENUM('Open', 'shut'), raw BINARY(3), doc JSON,
  newer VARCHAR(20) COLLATE utf8mb4_unicode_520_ci, old VARCHAR(20) COLLATE utf8mb3_general_ci,
  czech VARCHAR(5) COLLATE utf8mb4_czech_ci) DEFAULT CHARSET utf8mb4`;

const WORDS = [
  'active|ACTIVE|active  | active|áctivé|act\u0301ive|act\u0001ive|ａctive|𝐚ctive|active\u00a0',
  'actives|| |straße|STRASSE|strase|ål|al|al\u00b7|a%b|a_b|axb|a\nb',
  '😀|😁|\u{50000}|й|и|и\u0306|東京',
].flatMap((words) => words.split('|').map((word) => `'${word}'`));

/** Each column goes round its own values. */
const VALUES = {
  n: ['NULL', 0, 1, -5, 7, 100, 2147483647],
  big: ['NULL', 0, '9007199254740992', '9007199254740993', '18446744073709551615'],
  price: [
    'NULL',
    0,
    '0.1',
    '-0.0001',
    '7',
    '12345678901234567890.0001',
    '12345678901234567890',
    '99.995',
  ],
  ratio: ['NULL', 0.1, 0.5, -3, 1e10],
  flag: ['NULL', 0, 1, 2],
  bits: ['NULL', 0, 1, 257, 2],
  y: ['NULL', 0, 1999, 2024],
  day: ['NULL', "'0000-00-00'", "'2024-02-29'", "'2024-03-01'", "'1000-01-01'", "'2024-02-00'"],
  at: [
    'NULL',
    "'2024-02-29'",
    "'2024-02-29 00:00:00.000001'",
    "'9999-12-31 23:59:59.999999'",
    "'2024-02-28 23:59:59'",
  ],
  stamp: ['NULL', "'2024-02-29 12:00:00.5'", "'1970-01-01 00:00:01'"],
  span: ['NULL', "'-00:00:00.01'", "'838:59:59'", "'08:30:00'", "'-100:00:00'"],
  word: ['NULL', ...WORDS],
  general: ['NULL', ...WORDS],
  uca: ['NULL', ...WORDS],
  exact: ['NULL', ...WORDS],
  latin: ['NULL', "'ål'", "'ÅL '", "'al'", "'ül'", "'yl'"],
  state: ['NULL', "'Open'", "'shut'"],
  raw: ['NULL', "'a'", "x'610000'", "'abc'", "'ABC'"],
  doc: ['NULL', "'null'", "'{}'"],
  newer: ['NULL', ...WORDS],
  old: ['NULL', ...WORDS],
};

export const ROWS = Array.from({ length: WORDS.length + 1 }, (_, row) =>
  [row, ...Object.values(VALUES).map((values) => values[row % values.length]), 'NULL'].join(),
);

export const CONDITIONS = [
  'NOT (n > 1 AND price < 1) AND doc IS NOT NULL',
  'n NOT IN (1, NULL) OR n IN (7, NULL) OR (n <=> NULL AND NOT flag)',
  '(n BETWEEN -5 AND 1.5) IS NOT TRUE AND 100 != `N`',
  'big = 9007199254740993 OR big > 18446744073709551614.5',
  'price > 12345678901234567890 OR price IN (0.10, -.0001) OR price = n',
  'ratio = 0.1 OR ratio = 0.5 OR price >= 1e2',
  'flag = TRUE OR bits = 257 OR y < 2000 AND flag IS FALSE',
  "day < '2024-02-01' OR day = '2024-02-29 00:00:00' OR day > at",
  "at > DATE '2024-02-29' AND stamp NOT BETWEEN '2024-02-29 12:00' AND '2024-02-29 12:00:00.499'",
  "span < '00:00' AND span >= '-99:00:00' OR span = '08:30:00.000'",
  "word IN ('Active', 'strasse', 'al', '')",
  "word LIKE 'A_T%v_' OR word LIKE 'a\\%_' OR word LIKE 'stras%'",
  "general IN ('active ', 'strase', '😀', 'и') OR general LIKE 'A_B'",
  "uca NOT IN ('active', 'straße', '😀', 'й', '東京')",
  "newer IN ('active', '😀', 'и', 'al') OR old IN ('strase', 'й')",
  "exact = 'active' OR exact LIKE '_' OR latin IN ('ål', 'YL')",
  "state = 'OPEN' AND raw <> 'a\\0\\0' OR raw = x'616263'",
];
