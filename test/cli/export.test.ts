import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exported, imported, seen, SHOP, TIME_FORMATS } from '../formats/exchange';
import { runCli, runNode, succeeded } from '../support/children';
import { draw, drawStream, fileOf, read } from '../support/drawn';
import { linkedProject, tempFolder } from '../support/folders';

const shop = fileOf(drawStream(SHOP));

async function report(cwd: string, ...paths: string[]) {
  const { stdout } = await succeeded(runCli(['report', '--json', ...paths], { cwd }));
  return JSON.parse(stdout) as { samples: number; engine: string; notices: { code: string }[] };
}

test('writes the format that is named, or that the file name tells, or to stdout', async () => {
  const cwd = tempFolder({ 'shop.prof': shop });
  await succeeded(runCli(['export', 'shop.prof', '--format', 'speedscope', '-o', 'out'], { cwd }));
  await succeeded(runCli(['export', 'shop.prof', '--clock', 'cpu', '-o', 'out.pb.gz'], { cwd }));
  expect(await report(cwd, 'out')).toMatchObject({ engine: 'speedscope', samples: 1000, approximate: true });
  expect(await report(cwd, 'out.pb.gz')).toMatchObject({ engine: 'pprof', samples: 800, clock: 'cpu' });
  const { stdout } = await succeeded(runCli(['export', 'out', '--format', 'folded'], { cwd }));
  expect(stdout).toContain('main (/srv/main.js:4:1);[gc] scavenge 50\n');
});

test.each([
  [['shop.prof', '-o', 'out'], 'Choose a format'],
  [['shop.prof', '--format', 'folded', '-o', './shop.prof'], 'is the profile being read'],
  [['shop.prof', '-o', 'missing/out.folded'], 'no such file or folder'],
  [['idle.prof', '-o', 'out.folded'], 'no busy sample'],
])('%j fails in one line and writes nothing', async (args, cause) => {
  const cwd = tempFolder({ 'shop.prof': shop, 'idle.prof': fileOf(drawStream('- x5 idle')) });
  const { code, stderr } = await runCli(['export', ...args], { cwd });
  expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^profiler: .*${cause}.*\n$`))]);
  expect(readdirSync(cwd).sort()).toEqual(['idle.prof', 'shop.prof']);
  expect(readFileSync(join(cwd, 'shop.prof'))).toEqual(shop);
});

test('a folder does not count a run again for its exports', async () => {
  const exports = {
    'a.cpuprofile': exported(draw(SHOP), 'cpuprofile'),
    'a.folded': exported(draw(SHOP), 'folded'),
  };
  const skipped = expect.arrayContaining([expect.objectContaining({ code: 'skipped-files' })]);
  expect(await report(tempFolder({ ...exports, 'z.prof': shop }), '.')).toMatchObject({
    engine: 'native',
    samples: 1000,
    notices: skipped,
  });
  expect(await report(tempFolder(exports), '.')).toMatchObject({
    engine: 'cpuprofile',
    samples: 1000,
    notices: skipped,
  });
});

test("the API reads node --cpu-prof's file, saves it and exports it", async () => {
  const cwd = linkedProject({
    'app.js': `function spin() {
        while (process.cpuUsage().user < 400_000) for (let i = 0; i < 1e6; i++);
      }
      spin();`,
    'convert.js': `const { loadProfile } = require('profiler');
      const profile = loadProfile('app.cpuprofile');
      profile.save('app.prof');
      profile.export('app.folded', { format: 'folded' });
      const views = [profile, loadProfile('app.prof'), loadProfile(['app.prof', 'app.cpuprofile'])];
      console.log(JSON.stringify(views.map((one) => [one.engine, one.samples, one.notices, one.callSites()])));
      try { profile.export('x', { format: 'svg' }); } catch (error) { console.error(error.code); }`,
  });
  await succeeded(runNode(['--cpu-prof', '--cpu-prof-name=app.cpuprofile', 'app.js'], { cwd }));
  const { stdout, stderr } = await succeeded(runNode(['convert.js'], { cwd }));
  const [direct, saved, both] = JSON.parse(stdout) as unknown[][];
  expect([saved, both]).toEqual([direct, direct]);
  expect(direct[3]).toContainEqual(expect.objectContaining({ function: 'spin', file: join(cwd, 'app.js') }));
  expect(seen(imported(readFileSync(join(cwd, 'app.folded')))).samples).toBe(direct[1]);
  expect(stderr).toBe('ERR_PROFILER_INVALID_OPTION\n');

  const v8 = JSON.parse(readFileSync(join(cwd, 'app.cpuprofile'), 'utf8')) as { samples: number[] };
  const { samples, instants } = seen(imported(v8));
  expect(samples + instants.idle).toBe(v8.samples.length);
});

test('an export names a regular expression by its pattern only if asked', async () => {
  const profile = fileOf(drawStream('a:1 > regexp/^SECRET$ x5 regexp'));
  for (const format of TIME_FORMATS) {
    const { kinds, sites } = seen(imported(exported(read(profile), format)));
    expect([kinds.regexp, JSON.stringify(sites).includes('SECRET')]).toEqual([5, false]);
  }
  const cwd = linkedProject({
    'a.prof': profile,
    'api.js': `require('profiler').loadProfile('a.prof').export('api.folded', { format: 'folded', regexpPatterns: true });`,
  });
  await succeeded(runCli(['export', 'a.prof', '--regexp-patterns', '-o', 'cli.folded'], { cwd }));
  await succeeded(runNode(['api.js'], { cwd }));
  for (const name of ['cli.folded', 'api.folded'])
    expect(readFileSync(join(cwd, name), 'utf8')).toBe('a (/srv/a.js:1:1);[regexp] ^SECRET$ 5\n');
});
