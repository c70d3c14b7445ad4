// Calls are placed in profiles of V8's own profiler, here made up and imported beside their sources.
import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { diffRuns } from '../../src/analysis/diff/diff';
import { matchSites } from '../../src/analysis/diff/matching';
import { mapSides, runsIn } from '../../src/analysis/diff/runs';
import { loadProfileData } from '../../src/formats/load';
import { partnersOf, withMadeUpCalls } from '../../src/html/partners';
import type { ProfileData } from '../../src/profile/model';
import { Reader } from '../../src/query/reader';
import { reportJson } from '../../src/json/documents';
import { runCli, succeeded } from '../support/children';
import { type Files, tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../src/index');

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
  // The recording began after the files were written.
  utimesSync(path, new Date(), new Date(Date.now() + 60_000));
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
  const { sites } = reportJson(new Reader(data), {});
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

test('a diff follows a call that an edit has put among the unknown calls of its function', () => {
  const runsOf = (body: string) => {
    const under: Drawn[] = [
      { name: 'g', at: [1, 11], lines: { 1: 400 } },
      { name: 'h', at: [2, 11], lines: { 2: 200 } },
    ];
    const app = `function g() {}\nfunction h() {}\nfunction f() {\n${body}\n}`;
    const path = profileOf({ name: 'f', at: [3, 11], under }, { 'app.js': app });
    // Files with the same bytes would be one run.
    return [0, 1, 2].map(() => {
      appendFileSync(path, ' ');
      return runsIn(loadProfileData([path]))[0];
    });
  };
  const [placed, mixed, unknown] = ['g(1);\nh(1);', 'g(1);\nh(1);\nh(2);', 'g(0);\ng(1);\nh(1);\nh(2);'].map(
    runsOf,
  );
  for (const runs of [
    { before: mixed, after: unknown },
    { before: unknown, after: mixed },
    { before: placed, after: unknown },
  ]) {
    const models = [...runs.before, ...runs.after].map(({ data }) => data);
    const partners = partnersOf(runs, models);
    const onPage = mapSides(runs, (inputs, side) =>
      inputs.map(({ data, streams }) => ({
        data: withMadeUpCalls(data, partners[side][models.indexOf(data)], side),
        streams,
      })),
    );
    for (const { causes, sites } of [diffRuns(runs), diffRuns(onPage)]) {
      expect(causes).toEqual([]);
      expect(sites.map(({ before, after }) => `${before?.function} ${after?.function}`).sort()).toEqual([
        'f f',
        'g g',
        'h h',
      ]);
    }
  }
});

test("a site at a function's start has its name, and the marks are explained", async () => {
  const path = profileOf(top(main({ under: [{ ...twice, under: [{ ...small(0), lines: { 900: 90 } }] }] })));
  expect(loadProfileData([path]).sites.map((site) => site.text())).toContain('function small(n)');
  const marked = profileOf(top(main({ under: [twice] })));
  const { stdout } = await succeeded(runCli(['report', marked], { cwd: process.cwd() }));
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/"inferred" call was worked out|With "call unknown"/);
});

describe('the source of an import', () => {
  const drawn = top(main({ under: [twice] }));
  const PLACED = ['13:1! > main:9:3! > twice:4:15? > small:2'];

  test('may have a BOM and CRLF', () => {
    expect(stacksIn(profileOf(drawn, { 'app.js': `\ufeff${APP.replaceAll('\n', '\r\n')}` }))).toEqual(PLACED);
  });

  test('may be too deep to parse, or slow to scan', () => {
    const deep = `${APP}x = ${'['.repeat(100_000)}${']'.repeat(100_000)};`;
    expect(stacksIn(profileOf(drawn, { 'app.js': deep })).join()).not.toContain('!');
    const slow = ['a.bind', 'f(', 'new Proxy(', '[]=', 'a: '].map((part) => `//${part.repeat(50_000)}\n`);
    expect(stacksIn(profileOf(drawn, { 'app.js': APP + slow.join('') }))).toEqual(PLACED);
  });

  test('has its source map left unread, and the report says so', () => {
    const path = profileOf(drawn, { 'app.js': `${APP}//# sourceMappingURL=app.js.map` });
    expect(JSON.stringify(loadProfileData([path]).sourceFaults)).toContain('an imported profile has no maps');
  });

  test('is in no export, and in no page or copy without sources', async () => {
    const path = profileOf(drawn, { 'app.js': APP.replace('  twice();', '  twice("secret");') });
    const [cwd, profile] = [process.cwd(), loadProfile(path)];
    const isIn = (bytes: Buffer) => (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).includes('secret');
    const isInFile = (name: string) => isIn(readFileSync(join(cwd, name)));
    const isInPage = async (...flags: string[]) => {
      const { stdout } = await succeeded(runCli(['html', path, '-o', '-', ...flags], { cwd }));
      const blocks = [...stdout.matchAll(/application\/gzip[^>]*>([^<]*)/g)];
      return stdout.includes('secret') || blocks.some(([, block]) => isIn(Buffer.from(block, 'base64')));
    };
    expect([await isInPage(), await isInPage('--no-sources')]).toEqual([true, false]);
    profile.save(join(cwd, 'with.prof'));
    profile.save(join(cwd, 'without.prof'), { sources: false });
    expect([isInFile('with.prof'), isInFile('without.prof')]).toEqual([true, false]);
    for (const format of ['cpuprofile', 'pprof', 'speedscope', 'folded']) {
      await succeeded(runCli(['export', path, '--format', format, '-o', `out.${format}`], { cwd }));
      expect(isInFile(`out.${format}`), format).toBe(false);
    }
  });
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

  test.runIf(process.platform !== 'win32')('if it is a named pipe, or is huge', () => {
    const piped = profileOf(drawn(), {});
    execFileSync('mkfifo', [join(process.cwd(), 'app.js')]);
    expect(textsIn(piped)).toEqual(new Set([null]));
    const huge = profileOf(drawn());
    truncateSync(join(process.cwd(), 'app.js'), 17 * 2 ** 20);
    expect(textsIn(huge)).toEqual(new Set([null]));
  });

  test('if it was saved during the recording', () => {
    const path = profileOf(drawn());
    const recording = JSON.parse(readFileSync(path, 'utf8')) as object;
    writeFileSync(path, JSON.stringify({ ...recording, startTime: 0, endTime: 3600e6 }));
    expect(textsIn(path)).toEqual(new Set([null]));
    expect(noticesIn(path)).toMatch(/newer than the profile's start/);
  });

  test('if it is newer than the profile', () => {
    const path = profileOf(drawn());
    utimesSync(path, 1000, 1000);
    expect(textsIn(path)).toEqual(new Set([null]));
    expect(noticesIn(path)).toMatch(/newer than the profile/);
  });
});
