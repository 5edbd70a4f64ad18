// Makes one record for each tag in a column that lists them.
export default ({ column = 'tags' }, { plainValue, withValue, withHeader }) => ({
  apply(record) {
    if (record.kind !== 'create' && record.kind !== 'read') return null;
    const { [column]: tags, ...row } = plainValue(record).after;
    return (tags?.split(',') ?? []).map((tag) =>
      withHeader(withValue(record, { ...row, tag }), 'tag', tag),
    );
  },
});
