import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { savedName, shownName } from '../../src/wire/script-names';
import { projectRoot } from '../support/paths';

const cases = readFileSync(join(projectRoot, 'test/wire/script-names.tsv'), 'utf8')
  .split('\n')
  .filter((line) => line.includes('\t'))
  .map((line) => line.split('\t'));

/** Makes words from the characters given, the same on every run. */
function seededWords(seed: number) {
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  return (characters: string) =>
    Array.from({ length: 1 + below(6) }, () => characters[below(characters.length)]).join('');
}

test.each(cases)('case %# of the shared file', (name, saved) => {
  expect([savedName(name), savedName(saved)]).toEqual([saved, saved]);
});

test('a URL keeps its host and path, and nothing else', () => {
  const word = seededWords(1);
  for (let round = 0; round < 2000; round++) {
    const place = `${word('ab.')}:80/${word('ab/@:=&%')}`;
    const url = `https://${word('XY')}:${word('XY:@=&%')}@${place}${word('?#')}${word('XY/?#@:=&.')}`;
    expect(savedName(url), url).toBe(`https://${place}?`);
  }
});

test("a script's path may hold the marks of a URL, and loses only a query", () => {
  const word = seededWords(2);
  for (let round = 0; round < 2000; round++) {
    const path = `/${word('ab#@:= ')}/${word('ab?#@: ')}.js`;
    for (const name of [path, pathToFileURL(path).href]) {
      expect([savedName(name), savedName(`${name}?key=${word('XY/&=.')}`)]).toEqual([name, `${name}?`]);
    }
  }
});

test.each([
  ['https://ann:SECRET@cdn.test/a.js?key=SECRET#3f9a61c2', 'https://cdn.test/a.js'],
  ['https://cdn.test/a.js#3f9a61c2', 'https://cdn.test/a.js#3f9a61c2'],
  ['data:#3f9a61c2', '[data URL]#3f9a61c2'],
])('%s is shown as %s', (name, shown) => {
  expect([shownName(name), shownName(shown)]).toEqual([shown, shown]);
});
