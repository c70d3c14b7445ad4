import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { runNode, start } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import { busyProgram, expectSampledNatively } from '../support/workloads';

describe('a run ends as it would unsampled, with a profile and a report:', () => {
  test.each([
    ['by itself', '', 0],
    ['process.exit', 'process.exit(7);', 7],
    ['a throw', 'throw new Error("thrown");', 1],
    ['an unhandled rejection', 'Promise.reject(new Error("rejected"));', 1],
    ['a stack overflow', '(function dive() { dive(); })();', 1],
    ['a throwing exit listener', 'process.on("exit", () => { throw new Error("late"); });', undefined],
    ['an exit listener that exits', 'process.on("exit", () => process.exit(9));', 9],
    ['an exit listener that sets the code', 'process.on("exit", () => { process.exitCode = 4; });', 4],
    ['beforeExit', 'process.once("beforeExit", () => setTimeout(() => console.log("more"), 1));', 0],
    [
      "the host's signal listener",
      `const timer = setInterval(() => {}, 1000);
       process.on('SIGTERM', () => { console.log('asked'); process.exitCode = 5; clearInterval(timer); });
       process.kill(process.pid);`,
      5,
    ],
  ])('%s', async (_, last, code) => {
    const folder = tempFolder({ 'app.js': `${busyProgram('work')}console.log('worked');\n${last}` });
    const plain = await runNode(['app.js'], { cwd: folder });
    const sampled = await runRegistered(folder, ['app.js']);
    expect(sampled).toMatchObject({ code: code ?? plain.code, signal: null, stdout: plain.stdout });
    expect(sampled.stderr).toContain('out.prof');
    // Node's own account of an error still points at the host's line.
    expect(sampled.stderr).toContain(plain.stderr.split('\n    at ')[0]);
    expectSampledNatively(await readReport(sampled.output), 'work');
  });
});

describe.runIf(platformHasAddon)('a run that is killed leaves a profile:', () => {
  const endlessLoop = 'function stuck() { for (;;); }';
  const runawayPattern = `function stuck() { return /^(a+)+$/.test('a'.repeat(64) + 'b'); }`;

  test.each([
    ['SIGINT', 'an endless loop', endlessLoop],
    ['SIGTERM', 'an endless loop', endlessLoop],
    ['SIGKILL', 'an endless loop', endlessLoop],
    ['SIGINT', 'a runaway regular expression', runawayPattern],
    ['SIGTERM', 'a runaway regular expression', runawayPattern],
  ] as const)('%s in %s', async (signal, _, stuck) => {
    const folder = tempFolder({ 'app.js': `${stuck}\nconsole.log('going in'); stuck();` });
    const output = join(folder, 'out.prof');
    const options = { cwd: folder, env: { PROFILER_OUTPUT: output }, timeoutMs: 60_000 };
    const child = start(process.execPath, ['-r', registerPath, 'app.js'], options);
    try {
      await child.printed('going in');
      // The name is in the file once as source text, and again once a sample has found the function.
      const named = () => readFileSync(output, 'latin1').match(/stuck(?!\()/);
      await vi.waitUntil(named, { timeout: 50_000, interval: 100 });
    } finally {
      child.process.kill(signal);
    }
    expect(await child.ended).toMatchObject({ code: null, signal, stdout: 'going in\n' });
    expectSampledNatively(await readReport(output), 'stuck');
  });

  // The pause outlasts the second that a killed run may lose.
  const earlyWork = `${busyProgram('work')}Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);`;

  test.each([
    ['out of memory', 'const kept = []; for (;;) kept.push(new Array(1e4).fill(0));'],
    ['process.abort', 'process.abort();'],
  ])('%s', async (_, last) => {
    const folder = tempFolder({ 'app.js': earlyWork + last });
    const ending = await runRegistered(folder, ['--max-old-space-size=32', 'app.js']);
    expect(ending).toMatchObject({ code: null, signal: 'SIGABRT' });
    expectSampledNatively(await readReport(ending.output), 'work');
  });
});
