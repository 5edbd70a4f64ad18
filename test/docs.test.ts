import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { projectPath } from '../tools/support/project.js';

const read = (file) => fs.readFileSync(projectPath(file), 'utf8');
const prose = (page) => read(page).replace(/^ *```[^]*?^ *```/gm, '');

const pages = [
  'README.md',
  ...fs
    .readdirSync(projectPath('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

function linksOf(page) {
  return [...prose(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].map(
    ([, target, anchor]) => ({
      page,
      file: target ? path.posix.join(path.posix.dirname(page), target) : page,
      anchor,
    }),
  );
}

/** As GitHub names them. */
function anchorsOf(page) {
  return (prose(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads to a file, and to a heading if it names one', () => {
  const broken = pages
    .flatMap(linksOf)
    .filter(
      ({ file, anchor }) =>
        !fs.existsSync(projectPath(file)) || (anchor && !anchorsOf(file).includes(anchor)),
    );
  expect(broken).toEqual([]);
});

test('every page can be reached from the README', () => {
  const reached = new Set(['README.md']);
  for (const page of reached) {
    for (const { file } of linksOf(page)) if (pages.includes(file)) reached.add(file);
  }
  expect(pages.filter((page) => !reached.has(page))).toEqual([]);
});
