import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json';
import targets from '../../src/sampling/native-targets.json';
import { connect } from '../mcp/client';
import { run, runNode, succeeded } from '../support/children';
import { makeFolder, removeFolder, tempFolder, writeFiles } from '../support/folders';
import { BUILD_MILLIS, install, installPacked, npm } from '../support/packing';
import { platformHasAddon, projectRoot } from '../support/paths';
import { readReport } from '../support/reports';
import { PORTABLE } from '../support/tags';
import { busyProgram, expectSampled, expectSampledNatively, messagesIn } from '../support/workloads';
import { typedJsonProgram } from './typed-json';

const noCompiler = { CC: 'false', CXX: 'false' };

const emptyProject = {
  'package.json': '{ "name": "app", "private": true }',
  'app.js': busyProgram('work'),
};

/** From npm 12, scripts run only where the project allows them. */
const withScripts = { npm_config_dangerously_allow_all_scripts: 'true' };

async function profileApp(cwd: string) {
  const { stderr } = await npm(cwd, ['exec', '--no', '--', 'profiler', 'run', '-o', 'out.prof', 'app.js']);
  return { stderr, report: await readReport(join(cwd, 'out.prof')) };
}

describe('a packed tarball', () => {
  let project: string;
  let tarball: string;

  beforeAll(async () => {
    project = makeFolder(emptyProject);
    tarball = await installPacked(project, noCompiler);
  });
  afterAll(() => removeFolder(project));

  function typeCheck(file: string) {
    const tsc = join(projectRoot, 'node_modules/typescript/bin/tsc');
    return runNode([tsc, '--strict', '--noEmit', '--module', 'node20', file], { cwd: project });
  }

  test('runs its command with install scripts off and no compiler', async () => {
    expectSampledNatively((await profileApp(project)).report, 'work');
  });

  // Only CI is sure to have built them all.
  test.runIf(process.env.PACKED_TARBALL)('has an addon for each target, the very one that is tested', () => {
    for (const platform of targets.platforms) {
      const [shipped, tested] = [join(project, 'node_modules/profiler'), projectRoot].map((home) =>
        join(home, 'prebuilds', platform),
      );
      const names = readdirSync(shipped);
      expect(names).toHaveLength(targets.nodeMajors.length);
      const isTested = (name: string) =>
        readFileSync(join(shipped, name)).equals(readFileSync(join(tested, name)));
      expect(names.filter(isTested)).toEqual(names);
    }
  });

  test.each([
    'report before.prof --json',
    'report before.prof --tree top-down',
    'samples before.prof',
    'calls before.prof',
    'stalls before.prof',
    'diff before.prof after.prof',
    'export before.prof --format pprof -o out.pb.gz',
    'html before.prof -o out.html',
  ])('has all that `profiler %s` loads', async (command) => {
    for (const name of ['before.prof', 'after.prof'])
      cpSync(join(projectRoot, 'test/golden/fixtures', name), join(project, name));
    const cli = join(project, 'node_modules/profiler', manifest.bin.profiler);
    const { code, stderr } = await runNode([cli, ...command.split(' ')], { cwd: project });
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringContaining('Warning') });
  });

  test('serves MCP with an SDK that is bundled, and ships its licences and the skill', async () => {
    const home = join(project, 'node_modules/profiler');
    const { client, call } = await connect(project, { cli: join(home, manifest.bin.profiler) });
    onTestFinished(() => client.close());
    const paths = [join(projectRoot, 'test/golden/fixtures/before.prof')];
    expect((await call('report', { paths })).conclusion).toContain('/srv/shop/app.js');
    const licences = readFileSync(join(home, 'dist/mcp/sdk.LICENSES.txt'), 'utf8');
    for (const name of ['@modelcontextprotocol/server', '@opentelemetry/api', 'zod', 'ajv']) {
      expect(licences).toContain(`== ${name}\n`);
      expect(existsSync(join(project, 'node_modules', name))).toBe(false);
    }
    const skill = readFileSync(join(home, 'skills/profiler/SKILL.md'), 'utf8');
    expect(skill).toMatch(/^---\r?\nname: profiler\r?\ndescription: .{1,1024}\r?\n---/);
  });

  test('gives import and require one API, whose profiles save and load', async () => {
    writeFiles(project, {
      'api.mjs': `import assert from 'node:assert/strict';
        import { createRequire } from 'node:module';
        import { diffProfiles, loadProfile, sampleBenchmark, startContinuous, startSampling, withLabels } from 'profiler';
        const required = createRequire(import.meta.url)('profiler');
        assert.equal(required.startSampling, startSampling);
        assert.deepEqual(Object.keys(required).sort(), ['diffProfiles', 'loadProfile', 'sampleBenchmark', 'startContinuous', 'startSampling', 'track', 'withLabels']);
        assert.throws(() => startSampling({ rate: 0 }), { code: 'ERR_PROFILER_INVALID_OPTION' });

        const functions = (profile) => ['first', 'second'].filter((name) => profile.callSites().some((site) => site.function === name));
        const whole = startSampling({ rate: 1000 });
        ${busyProgram('first')}
        const early = whole.snapshot();
        const part = startSampling({ rate: 2000, clock: 'cpu', sources: false });
        ${busyProgram('second')}
        assert.deepEqual(functions(part.stop()), ['second']);
        const profile = whole.stop();
        assert.deepEqual([functions(early), functions(profile)], [['first'], ['first', 'second']]);
        assert.ok(whole.stop() === profile && whole.snapshot() === profile);
        profile.save('api.prof');
        assert.deepEqual(loadProfile('api.prof').callSites(), profile.callSites());
        profile.export('api.pb.gz', { format: 'pprof' });
        assert.equal(loadProfile('api.pb.gz').samples, profile.samples);
        assert.ok(profile.findings().findings.length > 0 && profile.view().length > 0 && profile.tree().length > 0);
        // A fallback engine needs several runs a side.
        if (${platformHasAddon}) assert.ok(diffProfiles(early, 'api.prof').sites.length > 0);
        assert.ok((await sampleBenchmark(() => JSON.parse('[1]'), { precision: 0.1 })).msPerIteration > 0);
        const rotating = startContinuous({ folder: 'rotated', rotate: '1s', maxDisk: '10MB' });
        withLabels({ route: '/a' }, first);
        rotating.stop();
        assert.deepEqual(functions(loadProfile('rotated')), ['first']);
        // Left running, they must not keep the process alive.
        startContinuous({ folder: 'rotated' });
        startSampling();`,
    });
    await succeeded(runNode(['api.mjs'], { cwd: project }));
    expectSampledNatively(await readReport(join(project, 'api.prof')), 'first', 'second');
  });

  test('has types that compile with no other package', PORTABLE, async () => {
    writeFiles(project, {
      'typed.mts': `import { type Profile, type Sampler, type SamplingOptions, startSampling, track } from 'profiler';
        const first = track('first', <Item,>(items: Item[]) => items[0]);
        export const word: string = first(['a']);
        export const made: Date = new (track('Date', Date))(0);
        // @ts-expect-error -- The parameters keep their types.
        first(1);
        import 'profiler/register';
        const options: SamplingOptions = { rate: 10, clock: 'cpu' };
        const sampler: Sampler = startSampling(options);
        const profile: Profile = sampler.stop();
        export const low: number = profile.callSites()[0].interval[0];
        // @ts-expect-error There is no such clock.
        startSampling({ clock: 'sun' });`,
    });
    expect(await typeCheck('typed.mts')).toMatchObject({ code: 0, stdout: '' });
  });

  test('has types that the JSON of each command fits, and that wrong use does not', PORTABLE, async () => {
    writeFiles(project, { 'json.mts': await typedJsonProgram(project) });
    expect(await typeCheck('json.mts')).toMatchObject({ code: 0, stdout: '' });
  });

  test.runIf(platformHasAddon)('needs no compiler with install scripts on either', async () => {
    const { stdout, stderr } = await npm(project, ['rebuild', '--foreground-scripts', 'profiler'], {
      ...noCompiler,
      ...withScripts,
    });
    expect(stdout).toContain('install.mjs');
    expect(stderr).not.toMatch(/Building|not built/);
  });

  test.runIf(platformHasAddon)(
    'with no prebuild and no compiler still installs, falls back and gives the fix',
    PORTABLE,
    async () => {
      const cwd = tempFolder(emptyProject);
      await install(cwd, ['--ignore-scripts', tarball]);
      rmSync(join(cwd, 'node_modules/profiler/prebuilds'), { recursive: true });
      const rebuilt = await npm(cwd, ['rebuild', '--foreground-scripts', 'profiler'], {
        ...noCompiler,
        ...withScripts,
      });
      expect(rebuilt.stderr).toContain('the addon was not built');

      const { stderr } = await succeeded(runNode(['-r', 'profiler/register', 'app.js'], { cwd }));
      expect(messagesIn(stderr)[0]).toMatch(/inspector engine.*not built for Node.*npm rebuild profiler/);
      const fallback = await profileApp(cwd);
      expect([fallback.report.engine, fallback.stderr]).toEqual([
        'inspector',
        expect.stringContaining('npm rebuild profiler'),
      ]);
      expectSampled(fallback.report, 'work');
    },
  );
});

// It compiles everything from nothing. The prebuilds show that the same sources compile for each major.
test.runIf(platformHasAddon)(
  'a local git URL installs and builds',
  { ...PORTABLE, timeout: BUILD_MILLIS },
  async () => {
    // The working tree as it stands, committed to a repository of its own.
    const repository = tempFolder();
    const ignored = ['.git', '.cache', 'node_modules', 'dist', 'build', 'prebuilds'];
    for (const name of readdirSync(projectRoot).filter((entry) => !ignored.includes(entry))) {
      cpSync(join(projectRoot, name), join(repository, name), { recursive: true });
    }
    const identity = [
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.invalid',
      '-c',
      'commit.gpgsign=false',
    ];
    for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'All']]) {
      await succeeded(run('git', args, { cwd: repository }));
    }

    const cwd = tempFolder(emptyProject);
    await install(cwd, ['--allow-git=root', `git+${pathToFileURL(repository).href}`], {
      npm_config_build_from_source: 'true',
    });
    expectSampledNatively((await profileApp(cwd)).report, 'work');
  },
);
