import { join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { expect, test } from 'vitest';
import { whyNoNativeEngine } from '../../src/sampling/native-targets';
import { runNode, succeeded } from '../support/children';
import { linkedProject, tempFolder } from '../support/folders';
import { readReport } from '../support/reports';
import { busyProgram, expectSampled, expectSampledNatively, messagesIn } from '../support/workloads';

const work = `${busyProgram('work').replace('work();', 'globalThis.result = work();')}`;
const usesApi = `import { startSampling } from 'profiler';
  const sampler = startSampling();
  ${work}
  const profile = sampler.stop();
  profile.save('out.prof');
  console.log(profile.callSites().some((site) => site.function === 'work'), 'require' in globalThis);`;

/** Bundles a program into `outfile`, or beside its project, and runs it there. */
async function runBundled(program: string, options: BuildOptions, folder?: string) {
  const project = linkedProject({ 'app.mjs': program });
  const cwd = folder ?? project;
  const outfile = join(cwd, options.format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
  await build({
    entryPoints: [join(project, 'app.mjs')],
    outfile,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
    ...options,
  });
  const env = { PROFILER_OUTPUT: 'out.prof', PROFILER_ENGINE: undefined };
  const ending = await succeeded(runNode([outfile], { cwd, env }));
  return { ...ending, output: join(cwd, 'out.prof') };
}

const fix = expect.stringContaining(whyNoNativeEngine() ? 'no native engine' : '--external:profiler');

test.each(['cjs', 'esm'] as const)('an app bundled as %s falls back, and gives the fix', async (format) => {
  const { stdout, stderr, output } = await runBundled(usesApi, { format }, tempFolder());
  expect([stdout, messagesIn(stderr)]).toEqual(['true false\n', [fix]]);
  expectSampled(await readReport(output), 'work');
});

test('the fix works', async () => {
  const { output } = await runBundled(usesApi, { external: ['profiler'] });
  expectSampledNatively(await readReport(output), 'work');
});

test('a bundled register falls back, and does not make children load the bundle', async () => {
  const program = `import 'profiler/register'; ${work} console.log(process.env.NODE_OPTIONS);`;
  const { stdout, stderr, output } = await runBundled(program, { format: 'cjs' }, tempFolder());
  expect([stdout, messagesIn(stderr)[0]]).toEqual(['undefined\n', fix]);
  expectSampled(await readReport(output), 'work');
});

test('a register bundled as esm gives the fix, and the host runs on', async () => {
  const { stdout, stderr } = await runBundled(`import 'profiler/register'; console.log('ran');`, {
    format: 'esm',
  });
  expect([stdout, messagesIn(stderr)]).toEqual(['ran\n', [expect.stringContaining('as external')]]);
});
