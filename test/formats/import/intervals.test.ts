// In a file that keeps the order of its samples, the same samples get the same interval in every view.
import { expect, test } from 'vitest';
import { Selection } from '../../../src/analysis/shares/selection';
import { neighboursOf } from '../../../src/analysis/views/neighbours';
import { treeOf } from '../../../src/analysis/views/trees';
import { viewOf } from '../../../src/analysis/views/views';
import { clopperPearson } from '../../../src/stats/share';
import { imported } from '../exchange';

const node = (id: number, functionName: string, children: number[] = []) => ({
  id,
  callFrame: { functionName, url: id > 1 ? '/a.js' : '', lineNumber: id > 1 ? 10 * id : -1 },
  children,
});
const nodes = [node(1, '(root)', [2]), node(2, 'main', [3]), node(3, 'parse')];

/** The intervals that the views give to the samples of `parse`, and to the rest, which are `main`'s own. */
function intervalsIn(samples: number[]) {
  const selection = new Selection(imported({ nodes, samples, timeDeltas: samples.map(() => 1000) }));
  const named = <Row extends { function: string | null }>(rows: Row[], name: string) =>
    rows.filter((row) => row.function === name);
  const table = viewOf(selection, { parents: 1 });
  const [down, up] = [treeOf(selection, {}), treeOf(selection, { direction: 'bottom-up' })];
  const [callers, callees] = [
    neighboursOf(selection, 'callers', 'parse'),
    neighboursOf(selection, 'callees', 'main'),
  ];
  const [parse, main] = [named(table, 'parse')[0], named(table, 'main')[0]];
  const ofParse = [
    ...[parse, parse.contexts![0], named(down, 'parse')[0], callers].flatMap(({ total, self }) => [
      total,
      self,
    ]),
    ...[named(up, 'parse')[0].total, named(up, 'main')[1].self, callers.rows[0].total, callees.rows[0].total],
  ];
  const ofMain = [
    main.self,
    main.contexts![0].self,
    named(down, 'main')[0].self,
    named(up, 'main')[0].total,
    callees.self,
  ];
  return [ofParse, ofMain].map((shares) => [...new Set(shares.map(({ interval }) => interval.join()))]);
}

test('steady samples are as narrow as independent ones', () => {
  const steady = Array.from({ length: 1000 }, (_, at) => (at % 5 < 2 ? 3 : 2));
  expect(intervalsIn(steady)).toEqual([
    [clopperPearson(400, 1000).join()],
    [clopperPearson(600, 1000).join()],
  ]);
});

test('samples in one burst stay wide', () => {
  const [ofParse, ofMain] = intervalsIn(Array.from({ length: 1000 }, (_, at) => (at < 400 ? 3 : 2)));
  expect([ofParse, ofMain]).toEqual([
    [expect.stringMatching(/^0\.17\d*,0\.66/)],
    [expect.stringMatching(/^0\.33/)],
  ]);
});
