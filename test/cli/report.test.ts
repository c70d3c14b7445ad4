import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { run, runCli, start, succeeded } from '../support/children';
import { drawStream, fileOf } from '../support/drawn';
import { tempFolder } from '../support/folders';
import { cliPath } from '../support/paths';
import { printedReport } from '../support/reports';

const first = fileOf(drawStream('main:1 > parse:2 x600\nmain:2 > wait:3 x400 native blocked'));
const worker = fileOf(drawStream('job:1 x500', { threadId: 1 }));
const child = fileOf(drawStream('main:1 > parse:2 x100', { pid: 11 }));

describe('profiler report', () => {
  test('prints the fixed JSON keys', async () => {
    const report = await printedReport(join(tempFolder({ first }), 'first'));
    expect(report).toMatchObject({ engine: 'native', samples: 1000, clock: 'wall', notices: [] });
    expect(report.sites).toHaveLength(4);
    expect(report.sites[0]).toMatchObject({
      file: '/srv/main.js',
      line: 1,
      column: 1,
      function: 'main',
      hits: 600,
      selfHits: 0,
      fraction: 0.6,
      interval: [expect.closeTo(0.5689, 3), expect.closeTo(0.6305, 3)],
      speedup: 2.5,
    });
  });

  test('takes --clock and --top', async () => {
    const report = await printedReport(join(tempFolder({ first }), 'first'), '--clock', 'cpu', '--top', '1');
    expect(report).toMatchObject({ samples: 600, sites: [{ fraction: 1, speedup: null }] });
  });

  test('takes filters and views', async () => {
    const flags = '--focus parse --to 1s --parents 1'.split(' ');
    expect(await printedReport(join(tempFolder({ first }), 'first'), ...flags)).toMatchObject({
      samples: 600,
      filteredOut: 400,
      findings: [{ rank: 1, site: { function: 'main', line: 1 } }],
      view: [
        { function: 'parse', contexts: [{ parents: [{ function: 'main', line: 1 }] }] },
        { inFunction: 0 },
      ],
    });
  });

  test('has a sibling that prints raw samples', async () => {
    const { stdout } = await succeeded(
      runCli(['samples', 'first', '-n', '3', '--kind', 'blocked'], { cwd: tempFolder({ first }) }),
    );
    expect(stdout.match(/native code, blocked\n +3\/3 +wait +\S+wait\.js:3:1\n +3\/3 +main/g)).toHaveLength(
      3,
    );
  });

  test('merges a folder, counts a copy once and says what it skipped', async () => {
    const folder = tempFolder({
      first,
      worker,
      'child.gz': gzipSync(child),
      copy: first,
      'notes.txt': 'hello',
      empty: '',
    });
    expect(await printedReport(folder)).toMatchObject({
      samples: 1600,
      speedupOf: 'busy time',
      notices: [{ code: 'skipped-files', message: expect.stringContaining('and 1 more') }],
    });
  });

  test.each([
    ['thread', [100, 500, 1000]],
    ['process', [100, 1500]],
  ])('splits by %s', async (unit, samples) => {
    const folder = tempFolder({ first, worker, child });
    const groups = (await printedReport(folder, '--split', unit)).groups as { samples: number }[];
    expect(groups.map((group) => group.samples).sort((a, b) => a - b)).toEqual(samples);
    const { stdout } = await succeeded(runCli(['report', folder, '--split', unit]));
    expect(stdout.match(/^== Process/gm)).toHaveLength(samples.length);
  });

  test.each([
    [['missing'], 'no such file'],
    [['script.js'], '"script.js" is not a profile'],
    [['others'], 'holds no profile'],
    [['mixed'], 'is damaged'],
    [['first', '--top', '0'], 'whole number from 1'],
    [['first', '--brief', '--markdown'], "'--brief' cannot be used with option '--markdown'"],
    [['first', '--from', 'soon'], 'Give a time'],
    [['first', '--from', '2', '--to', '1'], 'must end after it starts'],
    [['first', '--focus', '/(/'], 'Invalid regular expression'],
    [['first', '--kind', 'gc,idle'], 'Give one of'],
    [['first', '--min', '5'], "needs option '--tree'"],
    [['first', '--clock', 'sun'], 'wall, cpu'],
    [['\x1b[2J'], '\\x1b[2J'],
  ])('fails in one line on %j', async (args, message) => {
    const broken = first.with(first.length - 1, first.at(-1)! ^ 1);
    const cwd = tempFolder({
      first,
      'script.js': 'f()',
      'others/a': 'a',
      'mixed/a': first,
      'mixed/b': broken,
    });
    const { code, stdout, stderr } = await runCli(['report', ...args], { cwd });
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain(message);
    expect(stderr.trim().split('\n')).toHaveLength(1);
  });

  test('ends quietly when the reader of its pipe leaves', async () => {
    const many = Array.from({ length: 5000 }, (_, line) => `f:${line + 1} x1`).join('\n');
    const cwd = tempFolder({ many: fileOf(drawStream(many)) });
    const running = start(process.execPath, [cliPath, 'report', 'many', '--json'], { cwd });
    running.process.stdout.once('data', () => running.process.stdout.destroy());
    expect(await running.ended).toMatchObject({ code: 0, stderr: '' });
  });

  test.skipIf(process.platform === 'win32')('reads a pipe', async () => {
    const script = 'cat first | "$0" "$1" report /dev/stdin --json';
    const options = { cwd: tempFolder({ first }) };
    const { stdout } = await succeeded(run('sh', ['-c', script, process.execPath, cliPath], options));
    expect(JSON.parse(stdout)).toMatchObject({ samples: 1000 });
  });
});
