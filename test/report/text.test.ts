import { join } from 'node:path';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { points } from '../../src/base/numbers';
import { Precision, SampleKind } from '../../src/profile/records';
import { type Output, Terminal } from '../../src/report/terminal';
import { StreamWriter } from '../../src/wire/stream-writer';
import { runNode, succeeded } from '../support/children';
import { describeStream, draw, drawStream, fileOf, read } from '../support/drawn';
import { tempFolder } from '../support/folders';
import { projectRoot } from '../support/paths';
import { jsonReport, markdownReport, textReport } from '../support/printed';

const plain = new Terminal({}, {}, '/srv');

/** A profile in which 1,550 of 2,500 samples are on a call of `parse` with this argument. */
function profileOfCall(argument: string, name = 'handle', file = '/srv/src/app.js') {
  const writer = new StreamWriter(describeStream());
  const script = writer.script({ name: file });
  writer.source(script, `\n  parse(${argument});`);
  const frame = writer.frame({
    function: writer.function({ name, script }),
    precision: Precision.exact,
    position: { offset: 3 },
  });
  writer.sample({ kind: SampleKind.javascript, timeMicros: 0, stack: writer.stack(0, frame), weight: 1550 });
  writer.sample({ kind: SampleKind.gc, timeMicros: 0, weight: 950 });
  writer.end(2_500_000);
  return read(fileOf(writer));
}

describe('a row', () => {
  test('has the share, interval, speedup, text and location', () => {
    const report = textReport(profileOfCall('body'), {}, plain);
    expect(report).toContain('2,500 samples of busy time (2.5 s), idle 0%');
    expect(report).toMatch(
      /1\. +62% \(60–64\) +2\.6× faster \(2\.5–2\.8\) +parse\(body\)\n +src\/app\.js:2:3 in handle\n/,
    );
    expect(report).toContain('Outside JavaScript: 38%');
  });

  test('says "at least" of a site on every stack, and "less busy time" of an idle thread', () => {
    const report = textReport(draw('a:1 x20\n- x20 idle'), {}, plain);
    expect(report).toContain('at least 5.9× less busy time');
    expect(report).not.toContain('faster');
  });

  test('tells what ran below it', () => {
    const drawing = `a:1 > w:1@node:zlib > native/Write > native/deflate x50 native
      a:1 > regexp/a+b x20 regexp
      a:1 > native/Read x30 native blocked
      b:1 x100`;
    const report = textReport(draw(drawing), {}, plain);
    expect(report).toContain('time: native code 40% · regular expressions 10% · blocked 15%');
    expect(report).toContain('runs: Write 25% (mostly deflate) · Read 15% · /a+b/ 10%');
    expect(report).toContain('into: w (node:zlib:1:1) 25%');
  });
});

test("time in Node's frames alone is stated, and shown on request", () => {
  const data = draw('a:1 x60\nload:7@node:loader x40');
  expect(textReport(data, {}, plain)).toMatch(/Node's own JavaScript.*40%.*--node-frames/);
  expect(textReport(data, { nodeFrames: true }, plain)).toContain('node:loader:7:1 in load');
});

test('a notice names the files of the working directory as findings do', () => {
  const message = 'The map of /srv/a.js (/srv/a.js.map) is that of /old/srv/a.js or /srv2/a.js.';
  const report = textReport({ ...draw('a:1 x20'), notices: [{ code: 'source-map', message }] }, {}, plain);
  expect(report).toContain('! The map of a.js (a.js.map) is that of /old/srv/a.js or /srv2/a.js.');
});

test('an empty profile explains itself', () => {
  expect(textReport(read(fileOf()), {}, plain)).toContain('cut off before anything was written');
});

test.each([20, 40, 60, 80, 200])('fits %d columns, wide characters included', (columns) => {
  const data = profileOfCall(`"${'漢字😀'.repeat(30)}"`, '処理'.repeat(60));
  const lines = textReport(data, {}, new Terminal({ isTTY: true, columns }, {}, '/srv')).split('\n');
  expect(lines.filter((line) => stringWidth(line) > columns)).toEqual([]);
  expect(lines.join('\n')).toContain('src/app.js:2:3');
});

test('text from the program cannot drive the terminal', () => {
  const hostile = '\x1b]0;x\x07\x9b2J\r\n\u202e\x7f';
  const data = profileOfCall('"\x1b[2J\u202e"', hostile, `/srv/${hostile}.js`);
  const report = textReport(data, {}, plain);
  expect(report).not.toMatch(/[^\n\P{Cc}]|\u202e/u);
  expect(report).toContain('in \\x1b]0;x\\x07\\x9b2J\\x0d\\x0a\\u202e\\x7f');
  const json = jsonReport(data, {});
  expect(json).not.toMatch(/[^\n\P{Cc}]/u);
  expect(JSON.parse(json)).toMatchObject({ sites: [{ function: hostile }] });
});

test.each([{ parents: 2 }, { tree: 'top-down' }, { callers: '/./', callees: '/./' }] as const)(
  'nor can it in the view %j',
  (view) => {
    const report = textReport(profileOfCall('a', '\x1b[2J', '/srv/\x1b[2J.js'), view, plain);
    expect(report).not.toContain('\x1b');
    expect(report).toContain('\\x1b[2J');
  },
);

test('text from the program stays text in Markdown', () => {
  const data = profileOfCall('`|<b>`', '<img>|`');
  expect(markdownReport(data, {}, plain)).toContain('`` parse(`|<b>`) ``');
  expect(markdownReport(data, { by: 'function' }, plain)).toContain('| `` <img>\\|` `` |');
});

const tty: Output = { isTTY: true, columns: 100, hasColors: () => true };
test.each([
  [tty, {}, true],
  [tty, { NO_COLOR: '1' }, false],
  [tty, { NO_COLOR: '' }, true],
  [{ ...tty, hasColors: () => false }, {}, false],
  [{}, {}, false],
  [{}, { FORCE_COLOR: '1' }, true],
])('colour on %j with %j: %s', (output, env, isColored) => {
  expect(textReport(draw('a:1 x5'), {}, new Terminal(output, env)).includes('\x1b[')).toBe(isColored);
});

test('rounding never turns some into none or most into all', () => {
  expect([0, 1e-5, 0.012, 0.0996, 0.624, 0.996, 0.99999, 1].map((share) => points(share))).toEqual([
    '0',
    '<0.1',
    '1.2',
    '10',
    '62',
    '99.6',
    '>99.9',
    '100',
  ]);
});

describe('the summary at the end of a run', () => {
  async function summarize(drawing: string, name: string) {
    const script = `console.log(require(process.argv[1]).summaryOfFile(process.argv[2], process.stderr));
      console.error(Object.keys(require.cache).join())`;
    const cwd = tempFolder({ [name]: fileOf(drawStream(drawing)) });
    const built = join(projectRoot, 'dist', 'modes', 'exit-report', 'summary.js');
    const { stdout, stderr } = await succeeded(runNode(['-e', script, built, join(cwd, name)], { cwd }));
    return { summary: stdout, loaded: stderr };
  }

  test('gives the top rows and the command for more', async () => {
    const { summary } = await summarize(
      Array.from({ length: 9 }, (_, n) => `f:${n + 1} x${100 - n}`).join('\n'),
      'my run',
    );
    expect(summary.match(/f\.js:\d/g)).toEqual(['f.js:1', 'f.js:2', 'f.js:3', 'f.js:4', 'f.js:5']);
    expect(summary).toMatch(/npx --no -- profiler report ['"]my run['"]/);
  });

  test('loads no analysis and no library for a near-empty profile', async () => {
    const { summary, loaded } = await summarize('f:1 x3\n- x900 idle', 'a.prof');
    expect(summary).toContain('3 samples of busy time, too few');
    expect(loaded).not.toMatch(/valibot|acorn|string-width|call-sites|dist.sources/);
  });
});
