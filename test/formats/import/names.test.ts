import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders';
import { indexPath } from '../../support/paths';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../../src/index');

const urls = ['https://ann:SECRET@cdn.test/a.js?id=SECRET1', 'https://ann:SECRET@cdn.test/a.js?id=SECRET2'];
const data = 'data:text/javascript,SECRET()';

const files = {
  cpuprofile: JSON.stringify({
    nodes: ['', ...urls, data].map((url, id) => ({
      id,
      hitCount: id,
      children: id === 0 ? [1, 2, 3] : [],
      callFrame: { functionName: `load ${url}`, url, scriptId: id, lineNumber: 1, columnNumber: 1 },
    })),
  }),
  folded: [...urls, data].map((url, index) => `load ${urls[0]};f (${url}:2:2) ${index + 1}\n`).join(''),
  speedscope: JSON.stringify({
    shared: { frames: [...urls, data].map((file) => ({ name: 'f', file, line: 2, col: 2 })) },
    profiles: [
      { type: 'sampled', name: urls[0], unit: 'none', samples: [[0], [1], [2]], weights: [1, 2, 3] },
    ],
  }),
};

test.each(Object.keys(files))('an imported %s file loses its secrets, and its scripts stay apart', (name) => {
  const folder = tempFolder(files);
  const profile = loadProfile(join(folder, name));
  profile.save(join(folder, 'saved'));
  expect(readFileSync(join(folder, 'saved'), 'latin1')).not.toContain('SECRET');
  const sites = profile.callSites().toSorted((a, b) => a.hits - b.hits);
  expect(sites.map(({ hits }) => hits)).toEqual([1, 2, 3]);
  expect(sites.map(({ file }) => file).sort()).toEqual([
    expect.stringMatching(/^\[data URL\]#[\da-f]{8}$/),
    'https://cdn.test/a.js',
    'https://cdn.test/a.js (2)',
  ]);
});
