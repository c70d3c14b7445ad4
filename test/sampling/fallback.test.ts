import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { describe, expect, test, vi } from 'vitest';
import { runNode, start, succeeded } from '../support/children';
import { engines } from '../support/engines';
import { tempFolder } from '../support/folders';
import { indexPath, permissionFlag, platformHasAddon, registerPath } from '../support/paths';
import { hitsIn, type JsonReport, readReport, runRegistered } from '../support/reports';
import { busyFunction, busyProgram, expectSampled, messagesIn } from '../support/workloads';

const importApi = `const { startSampling } = require(${JSON.stringify(indexPath)});\n`;

describe.each(engines.filter((engine) => engine !== 'native'))('the %s engine', (engine) => {
  const env = { PROFILER_ENGINE: engine };

  test('finds a function, its line and its caller, and says once that it is approximate', async () => {
    const folder = tempFolder({
      'app.js': `${busyFunction('work')}function outer() { debugger; work(); } // a secret
        outer(); console.log('profiler' in process); setTimeout(() => {}, 200);`,
    });
    const { output, stdout, stderr } = await runRegistered(folder, ['app.js'], { env });
    const report = await readReport(output);
    expect([report.engine, stdout]).toEqual([engine, 'false\n']);
    expect(messagesIn(stderr).filter((line) => line.includes('engine'))).toEqual([
      `profiler: sampling with the ${engine} engine, whose results are approximate, because PROFILER_ENGINE is ${engine}.`,
    ]);
    expect(report.sites).toContainEqual(
      expect.objectContaining({ function: 'work', file: join(folder, 'app.js'), line: 1 }),
    );
    expect(report.sites).toContainEqual(expect.objectContaining({ function: 'outer', line: 2 }));
    expect(readFileSync(output).includes('a secret')).toBe(true);
  });

  test.each([
    ['inline', '1'],
    ['inline', '0'],
    ['external', '1'],
    ['external', '0'],
  ] as const)('saves an %s source map with PROFILER_SOURCES=%s', async (sourcemap, sources) => {
    const original = `type Unused = 1; // a secret\n\n\n${busyProgram('work')}`;
    const { code, map } = transformSync(original, { loader: 'ts', sourcefile: 'app.ts', sourcemap });
    const link = sourcemap === 'external' ? '//# sourceMappingURL=app.js.map' : '';
    const folder = tempFolder({ 'app.js': code + link, 'app.js.map': `\uFEFF${map}` });
    const { output } = await runRegistered(folder, ['app.js'], {
      env: { ...env, PROFILER_SOURCES: sources },
    });
    const { sites } = await readReport(output);
    expect(sites).toContainEqual(expect.objectContaining({ file: join(folder, 'app.ts'), line: 4 }));
    const saved = readFileSync(output, 'latin1');
    expect(/a secret|base64,/.test(saved)).toBe(sources === '1');
  });

  test('saves as the run goes, so that a killed process leaves a profile', async () => {
    const cwd = tempFolder({ 'app.js': `${busyProgram('work')}setTimeout(() => {}, 100_000);` });
    const output = join(cwd, 'out.prof');
    const child = start(process.execPath, ['-r', registerPath, 'app.js'], {
      cwd,
      env: { ...env, PROFILER_OUTPUT: output },
    });
    await vi
      .waitFor(async () => expectSampled(await readReport(output), 'work'), {
        timeout: 60_000,
        interval: 500,
      })
      .finally(() => child.process.kill('SIGKILL'));
    await child.ended;
    expectSampled(await readReport(output), 'work');
  });

  test('saves no file that a script or its map names, unless it is a map or code', async () => {
    const folder = tempFolder({
      'app.js': `${busyProgram('work')}require('./other.js');\n//# sourceMappingURL=settings.json`,
      'other.js': `${busyProgram('other')}//# sourceMappingURL=other.js.map`,
      'other.js.map': JSON.stringify({ version: 3, sources: ['.env'], names: [], mappings: 'AAAA' }),
      'settings.json': '{ "password": "hunter2" }',
      '.env': 'PASSWORD=hunter2',
    });
    const { output } = await runRegistered(folder, ['app.js'], { env });
    const saved = readFileSync(output, 'latin1');
    expect(saved).toContain('"mappings"');
    expect(saved).not.toContain('hunter2');
  });

  test('serves overlapping samplers and snapshots, and lets the host exit while sampling', async () => {
    const cwd = tempFolder({
      'app.js': `${importApi}const outer = startSampling();
        ${busyProgram('before')} outer.snapshot().save('snapshot.prof');
        const inner = startSampling({ rate: 2000 });
        ${busyProgram('during')} inner.stop().save('inner.prof'); outer.stop().save('outer.prof');
        startSampling();`,
    });
    await succeeded(runNode(['app.js'], { cwd, env }));
    for (const [name, found] of Object.entries({
      snapshot: [true, false],
      inner: [false, true],
      outer: [true, true],
    })) {
      const report = await readReport(join(cwd, `${name}.prof`));
      expect([hitsIn(report, 'before') > 0, hitsIn(report, 'during') > 0], name).toEqual(found);
      expect(report.threads, name).toMatchObject([{ cutOff: false }]);
    }
  });

  test('keeps the frame of a function that was optimized in its loop before a snapshot', async () => {
    const cwd = tempFolder({
      'app.js': `${importApi}const sampler = startSampling();
        let before;
        function looping() {
          let x = 1;
          for (let round = 0; round < 6; round++) {
            for (let i = 0; i < 1e7; i++) x = Math.sqrt(x + i);
            if (round < 3) before = sampler.snapshot();
          }
          return x;
        }
        looping();
        sampler.stop().save('all.prof'); before.save('before.prof');`,
    });
    await succeeded(runNode(['app.js'], { cwd, env }));
    const [before, all] = await Promise.all(
      ['before', 'all'].map((name) => readReport(join(cwd, `${name}.prof`))),
    );
    const selfHits = ({ sites }: JsonReport) =>
      sites.reduce((sum, site) => sum + (site.function === 'looping' ? site.selfHits : 0), 0);
    // It is all that runs after the last snapshot.
    expect(selfHits(all) - selfHits(before)).toBeGreaterThan((all.samples - before.samples) / 2);
  });

  test.each([
    [['--cpu-prof'], {}],
    [[], { NODE_V8_COVERAGE: 'coverage' }],
  ])("saves without upsetting Node's own session under %j %j", async (flags, variables) => {
    const cwd = tempFolder({
      'app.js': `${importApi}const sampler = startSampling(); sampler.snapshot(); sampler.stop();`,
    });
    const { stderr } = await succeeded(runNode([...flags, 'app.js'], { cwd, env: { ...env, ...variables } }));
    expect(stderr.trim().split('\n')).toEqual([expect.stringContaining('sampling with')]);
  });

  test.skipIf(process.platform === 'win32')('gives way to a listener for SIGPROF, and says so', async () => {
    const folder = tempFolder({
      'app.js': `${busyProgram('before')}
        let calls = 0;
        const listener = () => calls++;
        process.on('SIGPROF', listener);
        before();
        setTimeout(() => { process.off('SIGPROF', listener); before(); console.log(calls); }, 20);`,
    });
    const { code, stdout, output } = await runRegistered(folder, ['app.js'], { env });
    expect([code, stdout]).toEqual([0, '0\n']);
    const report = await readReport(output);
    expectSampled(report, 'before');
    expect(JSON.stringify(report)).toContain('took over SIGPROF');
  });

  test.skipIf(process.platform === 'win32')(
    'survives the removal of an earlier listener for SIGPROF',
    async () => {
      const cwd = tempFolder({
        'app.js': `${importApi}const listener = () => {};
        process.on('SIGPROF', listener); startSampling(); process.off('SIGPROF', listener);
        ${busyProgram('work')}`,
      });
      expect(await runNode(['app.js'], { cwd, env })).toMatchObject({ code: 0 });
    },
  );

  test('follows workers, and survives their termination', async () => {
    const folder = tempFolder({
      'ends.js': busyProgram('inThread'),
      'stuck.js': `require('node:worker_threads').parentPort.postMessage(0); for (;;);`,
      'app.js': `const { Worker } = require('node:worker_threads');
        new Worker('./ends.js');
        const stuck = new Worker('./stuck.js').on('message', () => stuck.terminate());`,
    });
    const { code, output, stderr } = await runRegistered(folder, ['app.js'], { env });
    expect(code).toBe(0);
    expect(stderr.match(/sampling with/g)).toHaveLength(1);
    expectSampled(await readReport(output), 'inThread');
  });
});

describe('the choice of engine', () => {
  const files = { 'app.js': `${importApi}startSampling().stop(); startSampling().stop().save('out.prof');` };

  test.runIf(platformHasAddon)('is explained once, with the fix', async () => {
    const cwd = tempFolder(files);
    const { stderr } = await succeeded(runNode(['--no-addons', 'app.js'], { cwd }));
    expect(messagesIn(stderr)).toEqual([expect.stringMatching(/inspector engine.*leave out --no-addons/)]);
    expect((await readReport(join(cwd, 'out.prof'))).engine).toBe('inspector');
  });

  test.each([
    ['darwin', 'arm64'],
    ['win32', 'x64'],
  ])('falls back on %s-%s', async (platform, arch) => {
    const pretend = `Object.defineProperties(process, { platform: { value: '${platform}' }, arch: { value: '${arch}' } });`;
    const cwd = tempFolder({ 'app.js': pretend + files['app.js'] });
    const { stderr } = await succeeded(runNode(['app.js'], { cwd }));
    expect(messagesIn(stderr)).toEqual([expect.stringContaining(`no native engine for ${platform}-${arch}`)]);
  });

  test.runIf(platformHasAddon)('falls back on another Node major, without advising a rebuild', async () => {
    const pretend = `Object.defineProperty(process.versions, 'node', { value: '23.11.0' });`;
    const cwd = tempFolder({ 'app.js': pretend + files['app.js'] });
    const { stderr } = await succeeded(runNode(['app.js'], { cwd }));
    expect(messagesIn(stderr)).toEqual([expect.stringContaining('no native engine for Node 23')]);
    expect(stderr).not.toContain('rebuild');
  });

  test('throws if only the native engine is allowed and it cannot run', async () => {
    const { code, stderr } = await runNode(['--no-addons', 'app.js'], {
      cwd: tempFolder(files),
      env: { PROFILER_ENGINE: 'native' },
    });
    expect([code, stderr]).toEqual([1, expect.stringContaining('ERR_PROFILER_NO_NATIVE_ENGINE')]);
  });

  test('ignores an unknown name, and says so', async () => {
    const { stderr } = await succeeded(
      runNode(['app.js'], { cwd: tempFolder(files), env: { PROFILER_ENGINE: 'best' } }),
    );
    expect(messagesIn(stderr)[0]).toMatch(
      /PROFILER_ENGINE must be one of native, v8-profiler-next, inspector/,
    );
  });

  test('warns once and gives empty profiles where the permission model allows none', async () => {
    const cwd = tempFolder({
      'app.js': `${importApi}startSampling(); console.log(startSampling().stop().callSites());`,
    });
    const flags = [permissionFlag, '--allow-fs-read=*'];
    const { stdout, stderr } = await succeeded(runNode([...flags, 'app.js'], { cwd }));
    expect([stdout, messagesIn(stderr)]).toEqual([
      '[]\n',
      [expect.stringContaining('Profiles will be empty')],
    ]);
  });
});
