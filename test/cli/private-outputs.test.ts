// Only its owner can read what the commands and the API write.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { exported, SHOP } from '../formats/exchange';
import { run, runCli, runNode, succeeded } from '../support/children';
import { draw, drawStream, fileOf } from '../support/drawn';
import { linkedProject, tempFolder } from '../support/folders';
import { cliPath } from '../support/paths';

const shop = fileOf(drawStream(SHOP));
const folded = exported(draw(SHOP), 'folded').toString();
const modeOf = (...path: string[]) => (fs.statSync(join(...path)).mode & 0o777).toString(8);

/** Runs a script with no umask, in which `profiler` is the command and `node` is this Node. */
const shell = (cwd: string, script: string) =>
  run('sh', ['-c', `umask 0; profiler() { node "$0" "$@"; }; ${script}`, cliPath], { cwd });

describe.skipIf(process.platform === 'win32')('outputs', () => {
  test.each(['new', 'public'])('a %s file becomes private', async (state) => {
    const names = ['cli.html', 'cli.folded', 'api.html', 'api.pb.gz', 'saved.prof', 'appended.prof'];
    const cwd = linkedProject({
      'shop.prof': shop,
      'api.js': `const profile = require('profiler').loadProfile('shop.prof');
        profile.saveHtml('api.html');
        profile.export('api.pb.gz', { format: 'pprof' });
        profile.save('saved.prof');
        profile.save('appended.prof', { append: true });`,
    });
    fs.chmodSync(cwd, 0o755);
    for (const name of state === 'public' ? names : []) {
      fs.writeFileSync(join(cwd, name), shop);
      fs.chmodSync(join(cwd, name), 0o666);
    }
    await succeeded(
      shell(
        cwd,
        'profiler html shop.prof -o cli.html && profiler export shop.prof -o cli.folded && node api.js',
      ),
    );
    expect(names.map((name) => modeOf(cwd, name))).toEqual(names.map(() => '600'));
    expect(modeOf(cwd)).toBe('755');
  });

  test('compare makes private folders, and leaves the mode of one that was there', async () => {
    const cwd = tempFolder({ 'fails.js': 'process.exit(1)', 'mine/notes': '' });
    fs.chmodSync(join(cwd, 'mine'), 0o755);
    await shell(cwd, 'for kept in mine mine/new/runs; do profiler compare fails.js fails.js -o $kept; done');
    expect(['mine', 'mine/new', 'mine/new/runs'].map((name) => modeOf(cwd, name))).toEqual([
      '755',
      '700',
      '700',
    ]);
  });

  test('a link stays a link, also if its file is not there yet', async () => {
    const cwd = tempFolder({ 'shop.prof': shop, 'runs/notes': '' });
    fs.symlinkSync('runs/today.folded', join(cwd, 'latest.folded'));
    await succeeded(shell(cwd, 'profiler export shop.prof -o latest.folded'));
    expect(fs.readlinkSync(join(cwd, 'latest.folded'))).toBe('runs/today.folded');
    expect(fs.readFileSync(join(cwd, 'runs/today.folded'), 'utf8')).toBe(folded);
    expect(modeOf(cwd, 'runs/today.folded')).toBe('600');
  });

  test('stdout and pipes are written to, and stay as they are', async () => {
    const cwd = tempFolder({ 'shop.prof': shop });
    const exportTo = 'profiler export shop.prof --format folded -o';
    const { stdout } = await succeeded(
      shell(
        cwd,
        `${exportTo} /dev/stdout; ${exportTo} /dev/fd/1 | cat
        mkfifo pipe; cat pipe & ${exportTo} pipe; wait
        { echo first; ${exportTo} /dev/stdout; echo last; } > log`,
      ),
    );
    expect(stdout).toBe(folded.repeat(3));
    expect(fs.readFileSync(join(cwd, 'log'), 'utf8')).toBe(`first\n${folded}last\n`);
    expect([modeOf(cwd, 'log'), modeOf(cwd, 'pipe')]).toEqual(['666', '666']);
  });

  test('a page larger than a pipe arrives whole after the program has used its stdout', async () => {
    const cwd = linkedProject({
      'shop.prof': shop,
      'api.js': `process.stdout.write(''); require('profiler').loadProfile('shop.prof').saveHtml('/dev/stdout');`,
    });
    const { stdout } = await succeeded(shell(cwd, 'node api.js | dd bs=64 2>/dev/null'));
    expect(stdout === (await runCli(['html', 'shop.prof', '-o', '-'], { cwd })).stdout).toBe(true);
  });

  test('processes that append to one file keep one another’s captures', async () => {
    const sides = ['a', 'b', 'c'];
    const captures = sides.flatMap((side) => Array.from({ length: 20 }, (_, at) => `${side}/${at}`));
    const cwd = linkedProject({
      ...Object.fromEntries(captures.map((name) => [name, fileOf(drawStream('f:1 x1'))])),
      'append.js': `for (let at = 0; at < 20; at++)
        require('profiler').loadProfile(process.argv[2] + '/' + at).save(process.argv[3], { append: true });`,
      'packed.prof': gzipSync(shop),
    });
    const streamsIn = (name: string) => loadProfileData([join(cwd, name)]).streams;
    await Promise.all(sides.map((side) => succeeded(runNode(['append.js', side, 'all.prof'], { cwd }))));
    expect(streamsIn('all.prof')).toHaveLength(60);

    fs.chmodSync(join(cwd, 'packed.prof'), 0o600);
    await succeeded(runNode(['append.js', 'a', 'packed.prof'], { cwd }));
    expect(streamsIn('packed.prof')).toHaveLength(21);
  });

  test('an append that fails midway leaves the file as it was', async () => {
    const many = Array.from({ length: 2000 }, (_, line) => `f:${line + 1} x1`).join('\n');
    const cwd = linkedProject({
      'big.prof': fileOf(drawStream(many)),
      'kept.prof': shop,
      'append.js': `require('profiler').loadProfile('big.prof').save('kept.prof', { append: true });`,
    });
    const { stderr } = await shell(cwd, `chmod 600 kept.prof; trap '' XFSZ; ulimit -f 8; node append.js`);
    expect(stderr).toContain('Cannot save to "kept.prof"');
    expect(fs.readFileSync(join(cwd, 'kept.prof'))).toEqual(shop);
  });
});
