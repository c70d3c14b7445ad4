import { expect, test } from 'vitest';
import { diffRuns, gateRuns } from '../../src/analysis/diff/diff';
import { runsIn } from '../../src/analysis/diff/runs';
import { time } from '../../src/phrases/diff';
import { diffMarkdown } from '../../src/report/diff-markdown';
import { diffText } from '../../src/report/diff-text';
import { Terminal } from '../../src/report/terminal';
import { draw } from '../support/drawn';

const terminal = (columns = 200) => new Terminal({}, { COLUMNS: String(columns) }, '/srv');
const side = (runs: number, ms: number, name = 'sign') =>
  Array.from({ length: runs }, (_, run) =>
    runsIn(draw(`main:2 > ${name}:4@/srv/a.js x${ms + run}\nmain:3 x800`)),
  ).flat();

test('a failed gate names the site, with its times and its caller', () => {
  const text = diffText(gateRuns({ before: side(5, 198), after: side(5, 398) }, 0.05), {}, terminal());
  expect(text).toMatch(
    /Past the margin:\n +\+200 ms +200 ms → 400 ms +×2\.00 \(1\.8\d–2\.1\d\)\n +a\.js:4:1 in sign\n +from main\.js:2:1/,
  );
  expect(text).toMatch(/Gate failed: the total and 1 call site slowed down past the 5% margin\.\n$/);
});

test('a passed gate says what it cannot rule out', () => {
  const text = diffText(gateRuns({ before: side(5, 198), after: side(5, 198) }, 0.05), {}, terminal());
  expect(text).toMatch(/cannot rule out up to ×1\.01 in total, and up to ×1\.1\d at\sone\ssite\s\(\w+\.js/);
  expect(text).toContain('Gate passed');
});

test('one run a side claims no more than a difference between the runs', () => {
  const diff = diffRuns({ before: side(1, 200), after: side(1, 400) });
  for (const text of [diffText(diff, {}, terminal()), diffMarkdown(diff, {}, terminal())]) {
    expect(text).toContain('differs between these runs');
    expect(text).toContain('run-to-run noise is unknown');
    expect(text).not.toMatch(/slower|regression/i);
  }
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
  const diff = gateRuns({ before: side(3, 200, name), after: side(3, 400, name) }, 0.05);
  const text = diffText(diff, {}, terminal(40));
  expect(text).not.toContain('\x1b');
  expect(text.split('\n').filter((line) => line.length > 40)).toEqual([]);
  expect(diffMarkdown(diff, {}, terminal())).toContain('`` x\\|`<b>\\x1b[2J ``');
});

test('gives times three figures', () => {
  expect([0, 1e-4, 0.99996, 12.34, 1500, 2e6].map(time)).toEqual([
    '0',
    '100 ns',
    '1.00 ms',
    '12.3 ms',
    '1.50 s',
    '33.3 min',
  ]);
});
