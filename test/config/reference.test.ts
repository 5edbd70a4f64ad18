import fs from 'node:fs';
import { expect, test } from 'vitest';
import { allOptionGroups } from '../../src/cli/wiring/option-groups.js';
import { settingsOptionGroups } from '../../src/config/load.js';
import { renderReference } from '../../src/config/reference.js';
import { types } from '../../src/index.js';
import { projectPath } from '../../tools/support/project.js';

const PAGE = projectPath('docs/configuration.md');
const GENERATED = /(?<=<!-- prettier-ignore-start -->\n).*(?=<!-- prettier-ignore-end -->)/s;

test('docs/configuration.md is up to date; if not, run `npm run docs`', async () => {
  const reference = renderReference([...(await allOptionGroups()), ...settingsOptionGroups]);
  const page = fs.readFileSync(PAGE, 'utf8');
  expect(page).toMatch(GENERATED);
  await expect(page.replace(GENERATED, () => `\n${reference}\n`)).toMatchFileSnapshot(PAGE);
});

test('every option has a default that its own type accepts', async () => {
  const options = (await allOptionGroups()).flatMap((group) => Object.values(group.options));
  const wrong = options.filter((o) => o.default && o.type.parse(o.default) === undefined);
  expect(wrong.map(({ key }) => key)).toEqual([]);
});

test('a section lists options, ignored keys and refused keys, with markup escaped', () => {
  const options = {
    a: { key: 'a.<n>', aliases: ['b'], type: types.text, default: 'x|y', doc: 'Of <n>, `<n>`.' },
    c: { key: 'c', type: types.boolean, required: true, secret: true, doc: 'C.' },
  };
  const groups = [
    { title: 'T', prefix: 'p.', options },
    { title: 'T', prefix: 'p.', options: {}, ignored: ['i'], refused: { r: 'No.', s: 'No.' } },
  ];
  expect(renderReference(groups).split('\n').filter(Boolean)).toEqual([
    '### T',
    'Keys start with `p.`',
    '| Key | Value | Default | Meaning |',
    '| --- | --- | --- | --- |',
    '| `a.<n>` | text | `x\\|y` | Of \\<n>, `<n>`. Also spelt `b`. |',
    '| `c` | true or false | required | C. Never printed. |',
    'Accepted, with no effect: `i`.',
    '| Stops start-up | Why, and what to do |',
    '| --- | --- |',
    '| `r`, `s` | No. |',
  ]);
});
