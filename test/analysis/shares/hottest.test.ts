import fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupFrames } from '../../../src/analysis/shares/grouping';
import { hottestFrames } from '../../../src/analysis/shares/hottest';
import { select } from '../../../src/analysis/shares/selection';
import { originsOf } from '../../../src/analysis/shares/site-origins';
import { draw, drawStream, fileOf, read } from '../../support/drawn';

const FRAMES = ['a:1:1', 'a:1:9', 'a:2:1', 'a:3:1', 'a', 'b:1:1', 'b:2:1', 'c'];
const stacks = fc.array(
  fc.tuple(
    fc.array(fc.constantFrom(...FRAMES), { minLength: 1, maxLength: 5 }),
    fc.integer({ min: 1, max: 50 }),
  ),
  { minLength: 1 },
);

test('a function’s hottest line is one that the most samples hold, however often each does', () => {
  fc.assert(
    fc.property(stacks, (drawn) => {
      const data = draw(drawn.map(([frames, weight]) => `${frames.join(' > ')} x${weight}`).join('\n'));
      const rows = groupFrames(data, 'function', 'all');
      const hitsOn = (name: string | null, line: number | undefined) =>
        drawn
          .filter(([frames]) => frames.some((frame) => frame.startsWith(`${name}:${line}:`)))
          .reduce((sum, [, weight]) => sum + weight, 0);
      hottestFrames(select(data, {}), rows).forEach((frame, key) => {
        const name = rows.subjects[key].function;
        const most = Math.max(...[1, 2, 3].map((line) => hitsOn(name, line)));
        expect(hitsOn(name, data.sites[data.frames.site[frame]]?.line)).toBe(most);
        expect(frame < 0).toBe(most === 0);
      });
    }),
    { seed: 3, numRuns: 150 },
  );
});

test('a site’s processes add up to its share, at any rate and under a filter', () => {
  const data = read(
    fileOf(
      drawStream('a:1 x100\na:1 x50 native\nb:1 x300', { main: '/srv/server.js' }),
      drawStream('a:1 x800', { pid: 11, threadId: 1, main: '/srv/worker.js', rate: 2000 }),
      drawStream('b:1 x200', { pid: 11, main: '/srv/child.js' }),
      drawStream('- x10 idle', { pid: 12 }),
    ),
  );
  const site = data.sites.findIndex(({ file }) => file === '/srv/a.js');
  expect(originsOf(select(data, { kind: ['javascript'] }), site, 'process')).toMatchObject([
    { pid: 11, main: '/srv/child.js', fraction: 0.4 },
    { pid: 10, main: '/srv/server.js', fraction: 0.1 },
  ]);
});
