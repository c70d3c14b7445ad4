// Calls are placed in profiles of V8's own profiler, here made up and imported beside their sources.
import { mkdirSync, realpathSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { matchSites } from '../../src/analysis/diff/matching';
import { loadProfileData } from '../../src/formats/load';
import type { ProfileData } from '../../src/profile/model';
import { Reader } from '../../src/query/reader';
import { reportJson } from '../../src/report/json';
import { type Files, tempFolder } from '../support/folders';

const APP = `function small(n) {
  return n * n;
}
function twice() {
  small(1);
  small(2);
}
function main(list) {
  twice();
  list.sort();
  return list.map((item) => small(item));
}
main([]);
`;

interface Drawn {
  readonly name: string;
  /** The line and column of its start. */
  readonly at: readonly [number, number];
  readonly file?: string;
  readonly lines?: Record<number, number>;
  readonly under?: readonly Drawn[];
}

const top = (...under: Drawn[]): Drawn => ({ name: '', at: [1, 1], under });
const main = (rest: Partial<Drawn>): Drawn => ({ name: 'main', at: [8, 14], ...rest });
const small = (hits: number): Drawn => ({ name: 'small', at: [1, 15], lines: { 2: hits } });
const twice: Drawn = { name: 'twice', at: [4, 15], under: [small(30)] };

/** Writes the files and then a profile of them, and goes into their folder. Returns the profile's path. */
function profileOf(drawn: Drawn, files: Files = { 'app.js': APP }, inside = '.'): string {
  const folder = realpathSync(tempFolder(files));
  const root = { functionName: '(root)', scriptId: '0', url: '', lineNumber: -1, columnNumber: -1 };
  const nodes: object[] = [{ id: 1, callFrame: root, children: [2] }];
  const samples: number[] = [];
  const add = ({ name, at, file = 'app.js', lines = {}, under = [] }: Drawn): number => {
    const url = file.startsWith('node:') ? file : pathToFileURL(join(folder, file)).href;
    const callFrame = {
      functionName: name,
      scriptId: String(file.length),
      url,
      lineNumber: at[0] - 1,
      columnNumber: at[1] - 1,
    };
    const positionTicks = Object.entries(lines).map(([line, ticks]) => ({ line: Number(line), ticks }));
    const node = { id: nodes.length + 1, callFrame, positionTicks, children: [] as number[] };
    nodes.push(node);
    for (const { ticks } of positionTicks) samples.push(...Array<number>(ticks).fill(node.id));
    node.children = under.map(add);
    return node.id;
  };
  add(drawn);
  const path = join(folder, 'run.cpuprofile');
  writeFileSync(path, JSON.stringify({ nodes, samples, timeDeltas: samples.map(() => 1000) }));
  vi.spyOn(process, 'cwd').mockReturnValue(join(folder, inside));
  return path;
}

afterEach(() => vi.restoreAllMocks());

/** Each sampled stack as `function:line:column`, with `!` after an inferred site and `?` after one with candidates. */
function stacksOf({ streams, stacks, frames, functions, sites }: ProfileData): string[] {
  const names = Array.from(streams[0].samples.stack, (leaf) => {
    const path: string[] = [];
    for (let row = leaf; row >= 0; row = stacks.parent[row]) {
      const frame = stacks.frame[row];
      const { line, column, inference } =
        frames.site[frame] < 0 ? ({} as (typeof sites)[0]) : sites[frames.site[frame]];
      const mark = inference?.isInferred ? '!' : inference?.candidates.length ? '?' : '';
      path.unshift([functions[frames.function[frame]].name, line, column].filter(Boolean).join(':') + mark);
    }
    return path.join(' > ');
  });
  return [...new Set(names)].sort();
}

const stacksIn = (path: string) => stacksOf(loadProfileData([path]));

test('a call is inferred, or its candidates are named', () => {
  const data = loadProfileData([profileOf(top(main({ under: [twice] })))]);
  expect(stacksOf(data)).toEqual(['13:1! > main:9:3! > twice:4:15? > small:2']);
  const { sites } = JSON.parse([...reportJson(new Reader(data), {})].join('')) as { sites: object[] };
  expect(sites).toMatchObject([
    { line: 2, precision: 'approximate' },
    {
      line: 4,
      precision: 'approximate',
      candidates: [
        { line: 5, column: 3 },
        { line: 6, column: 3 },
      ],
    },
    { line: 9, precision: 'inferred', inferred: true, text: 'twice()' },
    { line: 13, precision: 'inferred', inferred: true, text: 'main([])' },
  ]);
});

test('a line with one call is placed at it, but is not called inferred', () => {
  expect(stacksIn(profileOf(top(main({ lines: { 10: 9 } }))))).toEqual(['13:1! > main:10:8']);
});

test("an inlined function's lines go to it, and lines of no known function are dropped", () => {
  const once = 'function small(n) {\n  return n * n;\n}\nfunction main() {\n  small(1);\n}\nmain();';
  const drawn = top({ name: 'main', at: [4, 14], lines: { 2: 20, 900: 1 } });
  expect(stacksIn(profileOf(drawn, { 'app.js': once }))).toEqual([
    '7:1! > main:4:14',
    '7:1! > main:5:3! > small:2',
  ]);
});

test('a callback call is not inferred for a function whose own caller V8 may have missed', () => {
  const app = 'function g() {}\nfunction h() { g(); }\nfunction f(cb) {\n  h();\n  cb();\n}\nf(pick(g));';
  const g: Drawn = { name: 'g', at: [1, 11], lines: { 1: 9 } };
  const f = (...under: Drawn[]) => profileOf({ name: 'f', at: [3, 11], under }, { 'app.js': app });
  expect(stacksIn(f(g))).toEqual(['f:5:3! > g:1:11']);
  expect(stacksIn(f(g, { name: 'h', at: [2, 11], under: [g] }))).toContain('f:3:11? > g:1:11');
});

test("a top level's unknown calls are not those of a function on its first line", () => {
  const drawn = top({ name: 'g', at: [1, 11], lines: { 1: 9 } });
  expect(stacksIn(profileOf(drawn, { 'app.js': 'function g() {}\ng();\ng();' }))).toEqual(['1? > g:1:11']);
});

test('the module that is loaded tells which require it was', () => {
  const loading = (file: string): Drawn => ({
    name: 'require',
    at: [9, 9],
    file: 'node:loader',
    under: [{ ...top(), file, lines: { 2: 5 } }],
  });
  const files = { 'app.js': "require('./a');\nrequire('./bb');", 'bb.js': '\nlet b = 1 + 1;' };
  expect(stacksIn(profileOf(top(loading('bb.js')), files))).toEqual(['2:1! > require:9:9 > 2']);
});

test('a diff follows a call that an edit has made one of two, and a line whose arguments changed', () => {
  const sitesOf = (body: string, line: number) => {
    const drawn: Drawn = {
      name: 'f',
      at: [2, 11],
      lines: { [line]: 9 },
      under: [{ name: 'g', at: [1, 11], lines: { 1: 9 } }],
    };
    const data = loadProfileData([
      profileOf(drawn, { 'app.js': `function g() {}\nfunction f(a) {\n${body}\n}` }),
    ]);
    return data.sites
      .filter(({ inference }) => inference)
      .map((site) => ({ site, function: data.functions[site.function] }));
  };
  const pairs = matchSites(
    sitesOf('g(1);\na.slice(1).join();', 4),
    sitesOf('g(0);\ng(1);\na.slice(2).join();', 5),
  );
  expect([...pairs].map((pair) => pair.map(({ site }) => site.line)).sort()).toEqual([
    [1, 1],
    [3, 2],
    [4, 5],
  ]);
});

describe('the source of an import is not used', () => {
  const drawn = (file = 'app.js') => main({ file, under: [{ ...twice, file, under: [], lines: { 5: 9 } }] });
  const textsIn = (path: string) => new Set(loadProfileData([path]).sites.map((site) => site.fileText()));
  const noticesIn = (path: string) => loadProfileData([path]).streams[0].notices.join();

  test('unless it is JavaScript under the current folder', () => {
    expect(textsIn(profileOf(drawn()))).toEqual(new Set([APP]));
    expect(textsIn(profileOf(drawn(), { 'app.js': APP, 'work/a.js': '' }, 'work'))).toEqual(new Set([null]));
    for (const file of ['app.json', '.private/app.js', '.env.js'])
      expect(textsIn(profileOf(drawn(file), { [file]: APP }))).toEqual(new Set([null]));
  });

  test('through a link that leads out of that folder', () => {
    const path = profileOf(drawn('work/app.js'), { 'app.js': APP }, 'work');
    mkdirSync(process.cwd());
    symlinkSync(join(path, '../app.js'), join(process.cwd(), 'app.js'));
    expect(textsIn(path)).toEqual(new Set([null]));
  });

  test('if its functions have moved or been renamed', () => {
    for (const text of [`\n${APP}`, APP.replace('main', 'rest')]) {
      const path = profileOf(drawn(), { 'app.js': text });
      expect(textsIn(path)).toEqual(new Set([null]));
      expect(noticesIn(path)).toMatch(/No call is inferred in .*app\.js/);
    }
  });

  test('if it is newer than the profile', () => {
    const path = profileOf(drawn());
    utimesSync(path, 1000, 1000);
    expect(textsIn(path)).toEqual(new Set([null]));
    expect(noticesIn(path)).toMatch(/newer than the profile/);
  });
});
