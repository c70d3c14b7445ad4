import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import type { ViewRow } from '../../src/analysis/views/views';
import { runCli, runNode, start, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { cliPath, indexPath, nodeMajor, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { NO_EXIT_REPORT, reportOf, runCliUnreported } from '../support/reports';
import { PORTABLE } from '../support/tags';

interface Report {
  view: ViewRow[];
  threads: unknown[];
  notices: { code: string; message: string }[];
}

function reportIn(cwd: string) {
  const { view, threads, notices } = reportOf(join(cwd, 'out.prof'), { by: 'function' }) as unknown as Report;
  const rowsOf = (name: string) => view.filter((row) => row.function === name);
  const calls = Object.fromEntries(view.map((row) => [row.function ?? '', row.calls] as const));
  const said = (code: string) => notices.filter((one) => one.code === code).map(({ message }) => message);
  return { view, threads, rowsOf, calls, said };
}

const COUNT = ['run', '--counts', '-o', 'out.prof'];
const WHILE_SAMPLING = { PROFILER_COUNTS: '1', PROFILER_OUTPUT: 'out.prof' };
/** Busy for long enough that it is sampled, unless 100 instants in a row are not drawn: under one in 10^40. */
const SPIN = 'for (const end = Date.now() + 100; Date.now() < end; );';

describe('counts', () => {
  test('are exact for every kind of function, in every tier', async () => {
    const cwd = tempFolder();
    const program = join(__dirname, 'programs/tiers.cjs');
    const { stdout } = await succeeded(
      runCliUnreported([...COUNT, '--', 'node', '--allow-natives-syntax', program], { cwd }),
    );
    const { rounds } = JSON.parse(stdout) as { rounds: number };
    const plays = (rounds - 2) / 2000;
    const { calls } = reportIn(cwd);
    expect(calls).toMatchObject({
      ...{ round: rounds, arrow: rounds, declared: 2 * rounds, recursive: 4 * rounds, generator: rounds },
      ...{ create: rounds, Base: rounds, Derived: rounds, method: rounds, '#secret': rounds },
      ...{ 'get value': rounds, 'set value': 3 * rounds + plays, throws: plays },
      ...{ inLoop: 100_000, awaits: 2000, stream: 2000 },
    });
    expect(calls).not.toHaveProperty('never');

    // The counting run must itself have passed through the tiers.
    const counting = runNode(['--allow-natives-syntax', '-r', registerPath, program], {
      cwd,
      env: WHILE_SAMPLING,
    });
    expect((JSON.parse((await succeeded(counting)).stdout) as { tiers: number }).tiers).toBeGreaterThan(1);
  });

  const FORMS = `
    function/* ( */declared () { ${SPIN} }
    const arrow = async (a = () => 1) => { ${SPIN} }, bare = x => { ${SPIN} };
    const object = { async() { ${SPIN} }, 'a(b'() { ${SPIN} }, [String('computed')]() { ${SPIN} } };
    class Shape { constructor() { ${SPIN} } static async *walk() { ${SPIN} } get area() { ${SPIN} } }
    for (let i = 0; i < 2; i++) {
      declared(); arrow(); bare(); object.async(); object['a(b'](); object.computed();
      new Shape().area; Shape.walk().next();
    }`;

  test.each([
    ['CommonJS', 'app.cjs', FORMS, []],
    ['a module with a BOM and CRLF', 'app.mjs', `\ufeff${FORMS.replaceAll('\n', '\r\n')}`, []],
    [
      'a file that was rewritten for tracking',
      'app.cjs',
      FORMS,
      ['--track', 'app.cjs:declared', '--track', 'app.cjs:bare'],
    ],
    ['a profile without sources', 'app.cjs', `#!/usr/bin/env node\n${FORMS}`, ['--no-sources']],
  ])('meet the samples of the same function in %s', async (_, file, text, flags) => {
    const cwd = tempFolder({ [file]: text });
    await succeeded(runCliUnreported([...COUNT, ...flags, file], { cwd }));
    const { view } = reportIn(cwd);
    const inner = view.filter(({ file: path, line }) => path?.endsWith(file) && line! > 1);
    expect(inner.map(({ calls, self }) => [calls, self.hits > 0])).toEqual(Array(9).fill([2, true]));
    expect(readFileSync(join(cwd, 'out.prof')).includes('Date.now')).toBe(flags[0] !== '--no-sources');
  });

  const TYPED = `export function first<T>(item: T): T { ${SPIN} return item; }
    class Cart { total(): number { ${SPIN} return 1; } }
    async function later(): Promise<void> { await 0; ${SPIN} await 0; }
    for (let i = 0; i < 3; i++) { first(i); new Cart().total(); void later(); }
    Object.assign(globalThis, { first, later });`;
  const builds: Record<string, (cwd: string) => string[]> = {
    'a minified bundle': (cwd) => {
      const options = { bundle: true, minify: true, sourcemap: true, target: 'es2016' };
      buildSync({ ...options, entryPoints: [join(cwd, 'app.ts')], outfile: join(cwd, 'out.js') });
      return ['out.js'];
    },
    'tsc with async functions rewritten': (cwd) => {
      const options = {
        target: ts.ScriptTarget.ES2015,
        module: ts.ModuleKind.CommonJS,
        sourceMap: true,
        types: [],
        noLib: true,
      };
      ts.createProgram([join(cwd, 'app.ts')], options).emit();
      return ['app.js'];
    },
    tsx: () => ['--import', join(projectRoot, 'node_modules/tsx/dist/loader.mjs'), 'app.ts'],
    ...(nodeMajor >= 24 && { 'type stripping': () => ['app.ts'] }),
  };

  test.each(Object.keys(builds))('follow the source map of %s', PORTABLE, async (name) => {
    const cwd = tempFolder({ 'app.ts': TYPED });
    await succeeded(runCliUnreported([...COUNT, '--', 'node', ...builds[name](cwd)], { cwd }));
    const { rowsOf } = reportIn(cwd);
    for (const fn of ['first', 'total', 'later']) {
      // A build's getter for an export has the same name.
      const rows = rowsOf(fn).filter(({ file }) => !file?.endsWith('(generated)'));
      expect(rows.map(({ file, calls }) => [fn, file, calls])).toEqual([[fn, join(cwd, 'app.ts'), 3]]);
      expect(rows[0].self.hits, fn).toBeGreaterThan(0);
    }
  });

  test("leave out the profiler's own parser", async () => {
    const cwd = tempFolder({ 'app.js': 'function work() {} work();' });
    const env = { ...WHILE_SAMPLING, PROFILER_TRACK: 'app.js:work' };
    await succeeded(runNode([...NO_EXIT_REPORT, '-r', registerPath, 'app.js'], { cwd, env }));
    const { view, calls } = reportIn(cwd);
    expect([calls.work, view.filter((row) => row.package !== null)]).toEqual([1, []]);
  });

  const SHARED = 'exports.work = function work() {}; exports.times = (n) => { while (n--) exports.work(); };';

  test('add up over workers and child processes, which stay the only threads', async () => {
    const cwd = tempFolder({
      'shared.js': SHARED,
      'other.js': "require('./shared').times(100);",
      'app.js': `require('./shared').times(1);
        for (const _ of [1, 2]) new (require('worker_threads').Worker)('./other.js');
        require('child_process').execFileSync(process.execPath, ['other.js']);`,
    });
    await succeeded(runCliUnreported([...COUNT, 'app.js'], { cwd }));
    const { calls, threads } = reportIn(cwd);
    expect([calls.work, threads.length]).toEqual([301, 4]);
  });

  test.runIf(platformHasAddon)(
    'are unknown for what was sampled in a child that was killed',
    PORTABLE,
    async () => {
      const cwd = tempFolder({
        'shared.js': `exports.work = function work() { ${SPIN} };`,
        // It lives until its samples are in the file.
        'child.js': `do require('./shared').work();
        while (!require('worker_threads').getEnvironmentData('profiler/register').run.recording.countsFor && require('fs').readFileSync('out.prof').indexOf('function work') < 0);
        for (let i = 0; i < 25; i++) require('./shared').work();
        process.kill(process.pid, 'SIGKILL');`,
        'app.js': `(function own() {})(); require('child_process').spawnSync(process.execPath, ['child.js']);
        require('./shared').work();`,
      });
      await succeeded(runCliUnreported([...COUNT, 'app.js'], { cwd }));
      const { calls, said } = reportIn(cwd);
      expect(said('counts').join()).toContain('killed or still running');
      expect(calls.own).toBe(1);
      expect(calls.work).toBeNull();
    },
  );
});

describe('startSampling({ counts: true })', () => {
  const script = (body: string) => `const { startSampling } = require(${JSON.stringify(indexPath)});
    const callsIn = (profile) => Object.fromEntries(profile.view().map((row) => [row.function, row.calls]));
    ${body}`;
  const outputOf = async (body: string, env = {}) => {
    const cwd = tempFolder({ 'app.js': script(body) });
    return { cwd, value: JSON.parse((await succeeded(runNode(['app.js'], { cwd, env }))).stdout) as unknown };
  };

  test.each(['native', 'inspector'].slice(platformHasAddon ? 0 : 1))(
    'does not know a function that ran before, and marks the times (%s engine)',
    async (engine) => {
      const { cwd, value } = await outputOf(
        `function early() { ${SPIN} } function late() { ${SPIN} debugger; }
        early();
        const sampler = startSampling({ counts: true });
        early(); late();
        const first = sampler.snapshot();
        const inner = startSampling({ counts: true });
        late(); late();
        const ofInner = inner.snapshot();
        late();
        sampler.stop().save('out.prof');
        inner.stop();
        console.log(JSON.stringify([first, ofInner, sampler.stop()].map(callsIn)));`,
        { PROFILER_ENGINE: engine },
      );
      expect(value).toMatchObject([{ early: null, late: 1 }, { late: 2 }, { early: null, late: 4 }]);
      for (const flags of [[], ['--markdown'], ['--json']]) {
        const { stdout } = await runCli(['report', 'out.prof', '--by', 'function', ...flags], { cwd });
        expect(stdout).toContain('Times are distorted');
        if (flags[0] !== '--json') expect(stdout).toMatch(/unknown.*early/);
      }
      // A diff needs several runs of a fallback engine.
      if (engine === 'native')
        expect((await runCli(['diff', 'out.prof', 'out.prof'], { cwd })).stdout).toContain('distorted');
      expect((await runCli(['export', 'out.prof', '--format', 'folded'], { cwd })).stderr).toContain(
        'distorted',
      );
    },
  );

  test("refuses beside NODE_V8_COVERAGE, and leaves the host's coverage whole", async () => {
    const { value } = await outputOf(
      'try { startSampling({ counts: true }); } catch ({ code, message }) { console.log(JSON.stringify({ code, message })); }',
      { NODE_V8_COVERAGE: 'coverage' },
    );
    expect(value).toEqual({
      code: 'ERR_PROFILER_CANNOT_COUNT',
      message: expect.stringContaining('NODE_V8_COVERAGE'),
    });
  });

  test('gives no counts once the host has read the counters', async () => {
    const { cwd, value } = await outputOf(`const sampler = startSampling({ counts: true });
      function work() { ${SPIN} }
      work();
      const session = new (require('inspector').Session)();
      session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      session.post('Profiler.takePreciseCoverage');
      work();
      sampler.stop().save('out.prof');
      console.log(JSON.stringify(callsIn(sampler.stop())));`);
    expect(value).toMatchObject({ work: null });
    expect(reportIn(cwd).said('counts').join()).toContain('another tool');
  });
});

describe('profiler run --counts', () => {
  const LOGGING = "require('fs').appendFileSync('runs', 'x');";
  const runsIn = (cwd: string) => readFileSync(join(cwd, 'runs'), 'utf8').length;

  test('says first that it runs twice, prints once, and keeps the times clean', PORTABLE, async () => {
    const cwd = tempFolder({ 'app.js': `${LOGGING} console.error('ran'); console.log('result');` });
    const { stdout, stderr } = await succeeded(runCli([...COUNT, 'app.js'], { cwd }));
    expect(stderr).toMatch(/^profiler: --counts runs the program twice.*\nran\n.*again.*\nran\n/);
    expect([stdout, runsIn(cwd)]).toEqual(['result\n', 2]);
    expect(reportIn(cwd).said('distorted')).toEqual([]);
  });

  test('counts once for many sampled runs, also beside coverage and a compile cache', async () => {
    const cwd = tempFolder({ 'app.js': `${LOGGING} function work() { ${SPIN} } work(); work();` });
    const env = { NODE_V8_COVERAGE: join(cwd, 'coverage'), NODE_COMPILE_CACHE: join(cwd, 'cache') };
    await succeeded(runCli([...COUNT, '--repeat', '2', 'app.js'], { cwd, env }));
    const [{ calls, totalPerCall }] = reportIn(cwd).rowsOf('work');
    expect([calls, runsIn(cwd)]).toEqual([2, 3]);
    // Each call lasts at least 99 ms, of which half is over ten standard errors below.
    expect(totalPerCall!.interval[1]).toBeGreaterThan(50);
  });

  test.each([
    ['the sampled run', 'process.exit(3)', 1],
    ['the run that counts', "if (require('fs').readFileSync('runs').length > 1) process.exit(3)", 2],
  ])('keeps the samples and no counts if %s fails', PORTABLE, async (which, ending, runs) => {
    const cwd = tempFolder({ 'app.js': `${LOGGING} ${SPIN} ${ending}` });
    const { code, stderr } = await runCli([...COUNT, 'app.js'], { cwd });
    expect([code, runsIn(cwd)]).toEqual([3, runs]);
    expect(stderr).toContain(`no counts, as ${which} failed`);
    expect(reportIn(cwd).view[0]).not.toHaveProperty('calls');
  });

  test('does not run again after Ctrl+C, even if the program exits with 0', PORTABLE, async () => {
    const cwd = tempFolder({
      'app.js': `${LOGGING} process.on('SIGINT', () => process.exit(0)); setInterval(() => {}, 1000); console.log('ready');`,
    });
    const child = start(process.execPath, [cliPath, ...COUNT, 'app.js'], { cwd, detached: true });
    await child.printed('ready');
    process.kill(-child.process.pid!, 'SIGINT');
    expect((await child.ended).stderr).toContain('no counts, as the sampled run was stopped');
    expect(runsIn(cwd)).toBe(1);
  });

  test.each([
    ['--until', 'f>1ms'],
    ['--for', '1s'],
  ])('refuses %s, which samples only a part of a run', PORTABLE, async (flag, value) => {
    const { code, stderr } = await runCli([...COUNT, flag, value, 'app.js'], { cwd: tempFolder() });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`${flag} cannot go with`)]);
  });

  const READER = "function line() {} require('fs').readFileSync(0, 'utf8').split('\\n').forEach(line);";

  test.runIf(process.platform === 'linux')('gives a file on stdin to both runs', PORTABLE, async () => {
    const cwd = tempFolder({ 'app.js': READER, 'in.txt': 'a\nb\nc' });
    const command = ['-c', '"$@" < in.txt', 'sh', process.execPath, cliPath, ...COUNT, 'app.js'];
    await succeeded(start('sh', command, { cwd }).ended);
    expect(reportIn(cwd).calls.line).toBe(3);
  });

  test('does not count a run that has lost its piped input', PORTABLE, async () => {
    const cwd = tempFolder({ 'app.js': READER });
    const { stderr } = await runCli([...COUNT, 'app.js'], { cwd, input: 'a\nb\nc' });
    expect(stderr).toMatch(/no counts.*a pipe can be read only once/);
  });
});
