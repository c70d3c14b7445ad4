import { expect, test } from 'vitest';
import { type SampleChoice, select } from '../../../src/analysis/shares/selection';
import { sourceNotices } from '../../../src/analysis/views/source-faults';
import type { SourceFault } from '../../../src/profile/model';
import { draw } from '../../support/drawn';

/** Every file but /srv/main.js has a fault of this kind. */
function noticesIn(drawing: string, kind: SourceFault['kind'] = 'map', choice: SampleChoice = {}) {
  const data = draw(drawing);
  const fileOf = (frame: number) => data.sites[data.frames.site[frame]].file;
  const files = new Set(data.sites.map(({ file }) => file).filter((file) => file !== '/srv/main.js'));
  const sourceFaults = [...files].map((file) => {
    const frames = [...data.frames.site.keys()].filter((frame) => fileOf(frame) === file);
    return { kind, file, message: `Bad map of ${file}.`, frames };
  });
  return sourceNotices(select({ ...data, sourceFaults }, choice));
}

const inPackage = (name: string) => `${name}:1@/srv/node_modules/${name}/index.js`;
const summary = (scripts: string) => ({
  code: 'source-map',
  message: expect.stringContaining(scripts),
  minor: true,
});

test('many packages with few samples each make one minor notice', () => {
  const stacks = Array.from(
    { length: 180 },
    (_, n) => `main:1 > ${inPackage('cli')} > ${inPackage(`p${n}`)} x5`,
  );
  expect(noticesIn(stacks.join('\n'))).toEqual([summary('in 181 scripts')]);
});

test("the program's scripts count by their total, and packages by their own samples", () => {
  const drawing = `main:1 > route:1 > ${inPackage('hot')} x50
    main:1 > ${inPackage('warm')} x49
    main:1 > rare:1 x9
    main:1 x892`;
  expect(noticesIn(drawing)).toEqual([
    { code: 'source-map', message: 'Bad map of /srv/route.js.' },
    { code: 'source-map', message: 'Bad map of /srv/node_modules/hot/index.js.' },
    summary('in 2 other scripts'),
  ]);
  expect(noticesIn(drawing, 'map', { focus: ['rare'] })).toEqual([
    { code: 'source-map', message: 'Bad map of /srv/rare.js.' },
  ]);
});

test('a package that is only loaded gets no notice of its own', () => {
  const drawing = `main:1 > load:1@node:internal/modules/cjs/loader > ${inPackage('large')} x400
    main:2 x600`;
  expect(noticesIn(drawing).map(({ minor }) => minor)).toEqual([true]);
});

const FIVE_FILES = ['a', 'b', 'c', 'd', 'e'].map((name, n) => `main:1 > ${name}:1 x${50 - n}`).join('\n');

test('at most three maps get a notice of their own', () => {
  expect(noticesIn(FIVE_FILES).map(({ minor }) => minor)).toEqual([undefined, undefined, undefined, true]);
});

test.each(['rewritten', 'edited'] as const)('all %s files share one notice', (kind) => {
  const message = expect.stringContaining('/srv/a.js, /srv/b.js, /srv/c.js and 2 other files');
  expect(noticesIn(FIVE_FILES, kind)).toEqual([{ code: 'changed-code', message }]);
});
