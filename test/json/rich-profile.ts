// A profile that has something for every key of the JSON, and several entries for most lists.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawStream, fileOf } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';
import { drawPool } from '../support/drawn-pool';
import { drawSigns } from '../support/drawn-signs';
import { began, ended, fileWithTests } from '../support/drawn-tests';

const SEVERAL = [1, 2, 3, 4, 5, 6, 7];
const RECORDED = ['before', 'after', 'counts'].map((name) =>
  readFileSync(join(__dirname, '../golden/fixtures', `${name}.prof`)),
);

/** `padding` is added to the names of functions, files, labels and types. */
function stackOf(name: string, index: number, padding: string): string {
  const frame = (fn: string) => `${fn}${index}${padding}:${index}@/srv/${padding}/${fn}${index}.js`;
  return ['main:1', ...['outer', 'middle', 'inner', name].map(frame)].join(' > ');
}

/** The work of a server, in turns that are long enough to be stalls. */
function serverDrawing(padding: string, slowdown: number): string {
  return SEVERAL.flatMap((index) => {
    const labels = `{route=/${index}${padding},tenant=${index % 3},@${index}1=GET ${index}${padding}}`;
    const work = stackOf('work', index, padding);
    return [
      `^ ${work} x${slowdown * 20 * index} ${labels}`,
      ...SEVERAL.map((leaf) => `${work} > builtin/Builtin${leaf} x10 builtin user ${labels}`),
      `main:1 > unplaced${index} x5`,
      `native/outside${index} x5 native`,
      '- x20 idle',
    ];
  }).join('\n');
}

/** One run of a server, for a diff. */
export function serverRun(slowdown: number, run: number, padding = ''): Buffer {
  return fileOf(drawStream(serverDrawing(padding, slowdown), { pid: run, run: `run ${run}` }));
}

export function memoryRun(objects: number, padding = ''): Buffer {
  const allocations = SEVERAL.flatMap((index) =>
    Array.from({ length: objects }, (_, at) => ({
      stack: stackOf('leak', index, padding),
      bornMicros: (at * 1e7) / objects,
      type: `Type${at % 7}${padding}`,
    })),
  ).sort((a, b) => a.bornMicros - b.bornMicros);
  const collections = Array.from({ length: 10 }, (_, at) => ({ endedMicros: 1e6 * (at + 1) }));
  const samples = 'main:1 > grow:2 x1000\n'.repeat(10);
  return fileOf(drawMemory({ allocations, collections, samples, endMicros: 1e7, description: { pid: 50 } }));
}

export function richProfile(padding = ''): Buffer {
  const jobs = SEVERAL.map((index) => ({ stack: stackOf('hash', index, padding), jobs: 9, runningMs: 900 }));
  const servers = SEVERAL.map((index) =>
    drawPool(serverDrawing(padding, index), jobs, { pid: index, turns: true, main: `/srv/${padding}.js` }),
  );
  const signs = SEVERAL.flatMap((index) =>
    ['manyShapes', 'throwing'].map((sign) => `${stackOf('work', index, padding)} x90 builtin !${sign}`),
  );
  const tests = SEVERAL.flatMap((index) => [
    began(0, 100 * index, `${index}${padding}.test.js`),
    began(2 * index - 1, 100 * index, `test ${index}${padding}`),
    ended(2 * index, 100 * index, 100 * index + 50),
    ended(2 * index - 1, 100 * index, 100 * index + 60),
  ]);
  return Buffer.concat([
    fileOf(...servers, drawSigns(signs.join('\n'), { pid: 40 })),
    memoryRun(100, padding),
    fileWithTests(tests),
    ...RECORDED,
  ]);
}
