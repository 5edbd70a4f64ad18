// Lists where two runs' lines differ, down to the spelling of a value and the order of members.
const TOKEN = /"(?:[^"\\]|\\.)*"(:)?|-?\d[\d.eE+-]*/g;
const CLOCK = /^value\.payload\.ts_|context\.runId\.payload/;
/** These are equal on one server, and otherwise alike only in shape. */
const OF_THE_SERVER =
  /\.source\.(ts_.s|gtid|pos|thread)$|^value\.payload\.transaction\.id$|^transaction .*\.id$/;

export function differences(theirLines, ourLines, { onOneServer }) {
  const [theirs, ours] = [withoutUnendedBegins(theirLines), ourLines].map(labelled);
  const found = [];
  for (const [label, record] of theirs) {
    const visit = (path, their, our) => {
      if (isObject(their) && isObject(our)) {
        const [a, b] = [their, our].map(members);
        const shared = (from, other) => [...from.keys()].filter((name) => other.has(name)).join();
        if (shared(a, b) !== shared(b, a)) found.push(`${label} ${path}: in another order`);
        for (const name of new Set([...a.keys(), ...b.keys()])) {
          visit(path ? `${path}.${name}` : name, a.get(name), b.get(name));
        }
        return;
      }
      const isClock = CLOCK.test(path) || (record.isSnapshot && path.includes('source.ts_'));
      const varies = OF_THE_SERVER.test(path) || OF_THE_SERVER.test(`${record.kind} ${path}`);
      const show = (value) => (isObject(value) ? JSON.stringify(value) : String(value));
      const view = isClock || (varies && !onOneServer) ? (value) => shapeOf(show(value)) : show;
      if (view(their) !== view(our)) found.push(`${label} ${path}: ${show(their)} → ${show(our)}`);
    };
    if (ours.has(label)) visit('', record.tree, ours.get(label).tree);
    else found.push(`${label}: missing`);
  }
  for (const label of ours.keys()) if (!theirs.has(label)) found.push(`${label}: extra`);
  const order = (from, other) =>
    [...from.keys()].filter((label) => other.has(label) && !label.includes('heartbeat'));
  const [expected, actual] = [order(theirs, ours), order(ours, theirs)];
  const first = expected.findIndex((label, at) => label !== actual[at]);
  if (first >= 0) found.push(`${actual[first]}: before ${expected[first]}`);
  return found;
}

/** On MariaDB, Debezium begins a transaction for each DDL statement and never ends it. */
function withoutUnendedBegins(lines) {
  const statuses = lines.map((line) => /"payload":\{"status":"(\w+)"/.exec(line)?.[1]);
  return lines.filter(
    (_, at) => statuses[at] !== 'BEGIN' || statuses.slice(at + 1).find(Boolean) !== 'BEGIN',
  );
}

const isObject = (value) => typeof value === 'object' && value !== null;
const shapeOf = (text) => text.replace(/[\da-f]+/g, '0');

/** A schema's fields and a table's columns go by their names. */
function members(tree) {
  return new Map(
    Object.entries(tree).map(([key, value]) => [
      (Array.isArray(tree) && (value?.field ?? value?.name)?.slice(1, -1)) || key,
      value,
    ]),
  );
}

/** Each record under a label such as `t.early.texts u#2`, with its values as they were spelt. */
function labelled(lines) {
  const records = new Map();
  const counts = new Map();
  for (const line of lines) {
    const { topic, value } = JSON.parse(line);
    const { op, status, ddl, source } = value?.payload ?? { op: 'tombstone' };
    const name = `${topic} ${op ?? status ?? ddl?.replace(/\s+/g, ' ').slice(0, 32) ?? 'beat'}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    // How many heartbeats there are is a matter of timing.
    if (name.endsWith(' beat') && counts.get(name) > 1) continue;
    records.set(`${name}#${counts.get(name)}`, {
      kind: status ? 'transaction' : 'other',
      isSnapshot: source && source.snapshot !== 'false',
      tree: JSON.parse(
        line.replace(TOKEN, (token, isName) => (isName ? token : JSON.stringify(token))),
      ),
    });
  }
  return records;
}
