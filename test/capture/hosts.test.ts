import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { run, runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath, platformHasAddon, projectRoot, registerPath } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import {
  busyFunction,
  busyProgram,
  expectSampled,
  expectSampledNatively,
  messagesIn,
} from '../support/workloads';

async function sampleThrough(folder: string, command: string[], env: NodeJS.ProcessEnv = {}) {
  const args = [...command.slice(1), '--require', registerPath, 'app.js'];
  const { stderr } = await succeeded(
    run(command[0], args, { cwd: folder, env: { ...env, PROFILER_OUTPUT: 'out.prof' } }),
  );
  return { messages: messagesIn(stderr).join('\n'), report: await readReport(join(folder, 'out.prof')) };
}

async function sampleWithout(systemCall: string) {
  const folder = tempFolder({ 'app.js': busyProgram('work') });
  await succeeded(run('cc', [join(__dirname, 'programs/forbid.c'), '-o', join(folder, 'forbid')]));
  return sampleThrough(folder, [join(folder, 'forbid'), systemCall, process.execPath]);
}

describe.runIf(platformHasAddon)('the native engine', () => {
  test('runs where process_vm_readv is forbidden', async () => {
    expectSampledNatively((await sampleWithout('process_vm_readv')).report, 'work');
  });

  test('gives way, with the reason, where timer_create is forbidden', async () => {
    const { messages, report } = await sampleWithout('timer_create');
    expect(messages).toMatch(/approximate, because timer_create failed: Operation not permitted/);
    expectSampled(report, 'work');
  });

  test('runs on a stripped Node, baseline code included', async () => {
    const folder = tempFolder({ 'app.js': busyProgram('work') });
    // Some builds keep V8 in a library, which LD_PRELOAD then stands in for.
    const library = /\S+\/libnode\.so\S*/.exec(readFileSync('/proc/self/maps', 'utf8'))?.[0];
    const stripped = join(folder, 'stripped', basename(library ?? 'node'));
    mkdirSync(join(folder, 'stripped'));
    await succeeded(run('strip', ['-o', stripped, library ?? process.execPath]));
    const flags = ['--always-sparkplug', '--no-opt', '--no-maglev'];
    const env = library ? { LD_PRELOAD: stripped, LD_LIBRARY_PATH: join(library, '..') } : {};
    const { report } = await sampleThrough(folder, [library ? process.execPath : stripped, ...flags], env);
    expectSampledNatively(report, 'work');
    expect(JSON.stringify(report.sites)).not.toContain('_Baseline');
  });

  // musl names the executable by the path that started it, and gives the vDSO no name.
  test('names native code after a start by a relative path and a change of folder', async () => {
    const folder = tempFolder({
      'app.js': `const output = require('node:path').resolve('out.prof');
        process.chdir('/');
        const sampler = require(${JSON.stringify(indexPath)}).startSampling({ rate: 10000 });
        const text = JSON.stringify(Array.from({ length: 10000 }, (_, i) => ({ i })));
        for (let i = 0; i < 50; i++) JSON.parse(text);
        for (let i = 0; i < 1e6; i++) process.hrtime();
        sampler.stop().save(output);
        console.log(require('node:fs').readFileSync('/proc/self/maps', 'utf8').includes('[vdso]'));`,
    });
    symlinkSync(process.execPath, join(folder, 'other-name'));
    const { stdout } = await succeeded(run('./other-name', ['app.js'], { cwd: folder }));
    const { functions } = loadProfileData([join(folder, 'out.prof')]);
    // Each takes over 5 ms, so finding none of it has a chance below e^-50.
    expect(functions.some(({ name }) => name.startsWith('v8::internal::JsonParser::'))).toBe(true);
    expect(functions.some(({ library }) => library === 'linux-vdso.so.1')).toBe(JSON.parse(stdout));
  });

  // musl reports only as much of the first thread's stack as has been used.
  test('follows a stack that grows after the start, under the largest limit', async () => {
    const folder = tempFolder({
      'app.js': `${busyFunction('work')} (function descend(depth) { depth > 0 ? descend(depth - 1) : work(); })(6000);`,
    });
    const unlimited = ['sh', '-c', 'ulimit -s "$(ulimit -H -s)" && exec "$@"', 'sh', process.execPath];
    expectSampledNatively((await sampleThrough(folder, unlimited)).report, 'work');
  });

  test('keeps a data: module out of a profile without sources', async () => {
    const module = `data:text/javascript,${encodeURIComponent(`${busyProgram('work')}/*secret*/`)}`;
    const folder = tempFolder({ 'app.js': `import(${JSON.stringify(module)});` });
    const { output } = await runRegistered(folder, ['app.js'], { env: { PROFILER_SOURCES: '0' } });
    expectSampledNatively(await readReport(output), 'work');
    expect(readFileSync(output, 'latin1')).not.toContain('secret');
  });

  const sampledTest = (name: string) => `
    const { startSampling } = require(${JSON.stringify(indexPath)});
    const { Math } = globalThis; // Looking up a global is slow in a vm context.
    ${busyFunction('work')}
    test('samples', () => { const sampler = startSampling(); work(); sampler.stop().save('${name}.prof'); }, 100000);`;
  const vitest = (pool: string) => [
    'vitest/vitest.mjs',
    'run',
    '--globals',
    `--pool=${pool}`,
    '--maxWorkers=1',
  ];

  test.each([
    vitest('forks'),
    vitest('threads'),
    vitest('vmThreads'),
    vitest('vmForks'),
    ['jest/bin/jest.js', '--runInBand', '--no-cache'],
  ])('runs in two test files of %s %s %s %s', async (runner, ...args) => {
    const folder = tempFolder({
      'package.json': '{}',
      'a.test.js': sampledTest('a'),
      'b.test.js': sampledTest('b'),
    });
    await succeeded(runNode([join(projectRoot, 'node_modules', runner), ...args], { cwd: folder }));
    const profiles = readdirSync(folder).filter((name) => name.endsWith('.prof'));
    expect(profiles).toHaveLength(2);
    for (const name of profiles) expectSampledNatively(await readReport(join(folder, name)), 'work');
  });
});
