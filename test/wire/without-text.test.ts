import { expect, test } from 'vitest';
import { LeftOut } from '../../src/profile/records';
import { captureSourceMap } from '../../src/sampling/fallback/source-maps';
import { parseMap } from '../../src/wire/clean-map';
import {
  leftOutWithoutText,
  mapWithoutText,
  sourceWithoutSecrets,
  withoutPatterns,
} from '../../src/wire/without-text';
import { draw } from '../support/drawn';

const positions = { version: 3, sources: ['a.ts'], mappings: 'AAAA' };
const map = JSON.stringify({ ...positions, sourcesContent: ['100% SECRET'], names: ['parse', 'a SECRET'] });
const expected = { ...positions, names: ['parse', null] };

test.each(['', '\ufeff', ")]}'\n", "\ufeff)]}'\r\n"])('a map after %j loses only its text', (prefix) => {
  expect(JSON.parse(mapWithoutText(parseMap(`${prefix}${map}\r\n`)))).toEqual(expected);
  const url = `data:application/json;base64,${Buffer.from(prefix + map).toString('base64')}`;
  expect(JSON.parse(captureSourceMap('/app/a.js', url, false).content)).toEqual(expected);
});

test('only regular expressions lose their names', () => {
  const { functions } = withoutPatterns(draw('parse:1 > regexp/^SECRET+$ x1 regexp'));
  expect(functions.map(({ name }) => name)).toEqual(['parse', '']);
});

test('a record of what was left out keeps no hash', () => {
  expect(leftOutWithoutText(LeftOut.text)).toEqual([0, 0]);
  expect(leftOutWithoutText(LeftOut.text + LeftOut.positions)).toEqual([LeftOut.positions, 0]);
});

test('only a comment that holds a secret is overwritten', () => {
  const urls = { sourceUrl: 'a.js?k=1', mapUrl: 'a.js.map' };
  const text = (name: string) => `run();\n//# sourceURL=${name}\n//# sourceMappingURL=a.js.map`;
  expect(sourceWithoutSecrets(text(urls.sourceUrl), urls, false)).toBe(text('********'));
});
