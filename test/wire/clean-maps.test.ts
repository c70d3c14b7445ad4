import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cleanMap } from '../../src/wire/clean-map';
import { projectRoot } from '../support/paths';

const cases = readFileSync(join(projectRoot, 'test/wire/clean-maps.tsv'), 'utf8')
  .split('\n')
  .filter((line) => line.includes('\t'))
  .map((line) => line.split('\t'));

function clean(map: string, keepSources: boolean) {
  const { json, hadPrivateNames } = cleanMap(JSON.parse(map), keepSources);
  return { map: JSON.parse(json) as unknown, hadPrivateNames };
}

test.each(cases)('with %s, a %s map is cleaned as the shared file says: %s', (mode, urls, map, cleaned) => {
  const keepSources = mode === 'sources';
  const expected: unknown = JSON.parse(cleaned);
  expect(clean(map, keepSources)).toEqual({ map: expected, hadPrivateNames: urls === 'private' });
  expect(clean(cleaned, keepSources)).toEqual({ map: expected, hadPrivateNames: false });
});
