import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/paths';

const filesIn = (folder: string, names: RegExp) =>
  readdirSync(join(projectRoot, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => names.test(name))
    .map((name) => join(projectRoot, folder, name));

const manual = filesIn('docs', /\.md$/);
const index = join(projectRoot, 'docs/README.md');
const pages = [
  ...['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md'].map((name) => join(projectRoot, name)),
  ...manual,
];

const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^ *(`{3,})[^]*?^ *\1$/gm, '');

/** As GitHub makes them. */
function anchorsOf(page: string): Set<string> {
  const anchors = new Set<string>();
  for (const [, heading] of proseOf(page).matchAll(/^#+ (.*)/gm)) {
    const text = heading.replace(/\]\(.*?\)/g, '').toLowerCase();
    const first = text.replace(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-');
    let anchor = first;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${first}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** The relative links of a page, each as an absolute path with its anchor. */
function linksOf(page: string): string[] {
  const links =
    proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .match(/(?<=\]\()(?!\w+:)[^\s)]+/g) ?? [];
  return links.map((link) => (link.startsWith('#') ? page + link : join(dirname(page), link)));
}

function resolves(link: string): boolean {
  const [, file, anchor] = /^(.*?)(?:#([^#/]*))?$/.exec(link)!;
  return existsSync(file) && (!anchor || !file.endsWith('.md') || anchorsOf(file).has(anchor));
}

function expectToResolve(files: readonly string[], linksIn: (file: string) => string[]): void {
  const links = files.flatMap((file) => linksIn(file).map((link) => [file, link]));
  expect(links).not.toEqual([]);
  const broken = links.filter(([, link]) => !resolves(link));
  expect(broken.map((pair) => pair.map((path) => relative(projectRoot, path)).join(' → '))).toEqual([]);
}

test('each relative link of a page leads to a file, and to its heading', () => {
  expectToResolve(pages, linksOf);
});

test('each page that the code names exists', () => {
  const code = ['src', 'native', 'scripts', 'test', 'examples'].flatMap((folder) =>
    filesIn(folder, /^(?!.*node_modules).*\.([cm]?[jt]sx?|cc|h|css)$/),
  );
  expectToResolve(code, (file) =>
    (readFileSync(file, 'utf8').match(/(?<![\w/])docs\/[\w/-]+\.(md|png)(#[\w-]+)?/g) ?? []).map((path) =>
      join(projectRoot, path),
    ),
  );
});

test('the index has every page', () => {
  const listed = [index, ...linksOf(index)];
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});
