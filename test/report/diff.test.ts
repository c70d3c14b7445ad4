import { expect, test } from 'vitest';
import { diffRuns } from '../../src/analysis/diff/diff';
import { type RunInput, runsIn } from '../../src/analysis/diff/runs';
import type { Change } from '../../src/analysis/diff/result';
import { amountPhrases } from '../../src/phrases/diff';
import { diffMarkdown } from '../../src/report/diff-markdown';
import { diffText } from '../../src/report/diff-text';
import { Terminal } from '../../src/report/terminal';
import { draw } from '../support/drawn';

const terminal = (columns = 200) => new Terminal({}, { COLUMNS: String(columns) }, '/srv');
const side = (runs: number, ms: number, name = 'sign') =>
  Array.from({ length: runs }, (_, run) =>
    runsIn(draw(`main:2 > ${name}:4@/srv/a.js x${ms + run}\nmain:3 x800`)),
  ).flat();

const gated = (before: RunInput[], after: RunInput[]) => diffRuns({ before, after }, { gate: {} });

test('a failed gate leads with the verdict, and names the site with its times and its caller', () => {
  const text = diffText(gated(side(5, 198), side(5, 398)), {}, terminal());
  expect(text).toMatch(
    /^Slower: busy time per run went from 1\.00 s to 1\.20 s.*\nGate failed: the total and 1 call site slowed down past the 5% margin\.\n/,
  );
  expect(text).toMatch(
    /Past the margin:\n +\+200 ms +200 ms → 400 ms +×2\.00 \(1\.\d\d–2\.\d\d\)\n +a\.js:4:1 in sign\n +from main\.js:2:1/,
  );
});

test('a passed gate says what it cannot rule out, and names no call', () => {
  const text = diffText(gated(side(5, 198), side(5, 198)), {}, terminal());
  expect(text).toMatch(/^No clear change: .*\nGate passed[^]*cannot rule out up to ×1\.01 in total/);
  expect(text).not.toContain('.js');
});

test('the terminal and Markdown give the verdict, then what agrees with it, then one statement on noise', () => {
  const run = (fixed: number, grown: number) =>
    runsIn(draw(`main:2 > fixed:4 x${fixed}\nmain:3 > grown:4 x${grown}\nmain:4 > same:4 x900`));
  const diff = diffRuns({ before: run(5000, 50), after: run(300, 700) });
  for (const text of [diffText(diff, {}, terminal()), diffMarkdown([diff], {}, terminal())]) {
    expect(text).toMatch(
      /^(### )?Faster: [^]*What got faster[^]*fixed\.js[^]*What got slower[^]*grown\.js[^]*noise/,
    );
    expect(text.match(/noise/g)).toHaveLength(1);
    expect(text).not.toContain('same.js');
  }
});

test('a verdict that no call explains says so', () => {
  const spread = (ms: number) =>
    [0, 1, 2].flatMap((run) => runsIn(draw(`a:2 x${ms + run}\nb:2 x${ms}\nc:2 x${ms}`)));
  expect(diffText(diffRuns({ before: spread(300), after: spread(330) }), {}, terminal())).toMatch(
    /^Slower: .*\nNo one call is clearly slower/,
  );
});

test('claims nothing of sites that it could not test, nor that lost samples widen its intervals', () => {
  const runs = runsIn(draw('main > work x500\n- x50 dropped'));
  const text = diffText(diffRuns({ before: runs, after: runs }), {}, terminal());
  expect(text).toContain('No call site has enough samples');
  expect(text).toContain('Some samples were dropped');
  expect(text).not.toContain('widened');
});

test('fits a narrow terminal, and keeps names from the program as text', () => {
  const name = 'x|`<b>\x1b[2J';
  const diff = gated(side(3, 200, name), side(3, 800, name));
  const text = diffText(diff, {}, terminal(40));
  expect(text).not.toContain('\x1b');
  expect(text.split('\n').filter((line) => line.length > 40)).toEqual([]);
  expect(diffMarkdown([diff], {}, terminal())).toContain('`` x\\|`<b>\\x1b[2J ``');
});

test('gives times three figures', () => {
  const time = (beforeMs: number) => amountPhrases({ beforeMs, afterMs: 0 } as Change)[0];
  expect([0, 1e-4, 0.99996, 12.34, 1500, 2e6].map(time)).toEqual([
    '0',
    '100 ns',
    '1.00 ms',
    '12.3 ms',
    '1.50 s',
    '33.3 min',
  ]);
});

/** Each of `files` has one call, which takes `ms`. */
const runsOf = (files: string[], ms: number, line = 4) =>
  [0, 1, 2].flatMap((run) => runsIn(draw(files.map((file) => `f:${line}@${file} x${ms + run}`).join('\n'))));

test('two checkouts are one project: a file has not moved, and Markdown gives its path in the repository', () => {
  const diff = gated(
    runsOf(['/work/base/src/a.js', '/work/base/src/gone.js'], 200),
    runsOf(['/srv/head/src/a.js'], 900),
  );
  expect([diff.before.checkout, diff.after.checkout]).toEqual(['/work/base', '/srv/head']);
  expect(diffText(diff, {}, terminal())).toContain(' head/src/a.js:4:1 in f\n');
  const markdown = diffMarkdown([diff], {}, terminal());
  expect(markdown).toContain('| `src/a.js:4:1` in `f` |');
  expect(markdown).toContain('| `src/gone.js:4:1` in `f`, in the code before |');
});

test('a file that moved within one checkout is said to have moved', () => {
  const diff = gated(
    runsOf(['/srv/old/a.js', '/srv/b.js'], 200),
    runsOf(['/srv/new/a.js', '/srv/b.js'], 900),
  );
  expect(diff.after).not.toHaveProperty('checkout');
  expect(diffMarkdown([diff], {}, terminal())).toContain('`new/a.js:4:1` in `f`, was `old/a.js:4:1`');
});

test('Markdown fits a comment, however many and long the rows and notices', () => {
  const files = Array.from({ length: 80 }, (_, at) => `/srv/${'長'.repeat(300)}/${at}.js`);
  const diff = gated(runsOf(files, 200), runsOf(files, 900));
  diff.notices.push({ code: 'long', message: `@ann <b> #12 ${'x'.repeat(100_000)}` });
  const markdown = diffMarkdown([diff, diff, diff], { top: 1000 }, terminal());
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000);
  expect(markdown.match(/^### Slower[^]*?長[^]*?^\d+ more/gm)).toHaveLength(3);
  expect(markdown).toContain('> @&#8203;ann \\<b\\> \\#&#8203;12 x');
});
