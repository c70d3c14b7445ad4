import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MapStatus, Precision, SampleKind } from '../../src/profile/records';
import { StreamWriter } from '../../src/wire/stream-writer';
import { run, runNode, succeeded } from '../support/children';
import { describeStream, drawStream, fileOf } from '../support/drawn';
import { tempFolder } from '../support/folders';
import { projectRoot } from '../support/paths';

// The built module, because it loads the rest with `require`.
const builtPath = join(projectRoot, 'dist', 'api', 'profile.js');
const { loadProfile, profileFromChunks } = createRequire(__filename)(
  builtPath,
) as typeof import('../../src/api/profile');

const drawn = () => profileFromChunks(drawStream('a:1 x600\nb:1 x400 native blocked').flush());

test('a profile gives its sites by either clock', () => {
  const profile = drawn();
  expect([profile.engine, profile.samples, profile.notices]).toEqual(['native', 1000, []]);
  expect(profile.callSites().map((site) => site.fraction)).toEqual([0.6, 0.4]);
  expect(profile.callSites({ clock: 'cpu' }).map((site) => site.fraction)).toEqual([1]);
});

test('what a caller does to its sites does not change the profile', () => {
  const profile = profileFromChunks(drawStream('a:1 > builtin/sort x5 builtin').flush());
  profile.callSites()[0].leaves.pop()!.hits = 0;
  expect(profile.callSites()[0].leaves).toMatchObject([{ hits: 5 }]);
});

test('making a profile loads no reader and no analysis', async () => {
  const script = `require(process.argv[1]).profileFromChunks(new Uint8Array(99)); console.log(Object.keys(require.cache).join())`;
  const { stdout } = await succeeded(runNode(['-e', script, builtPath]));
  expect(stdout).toContain('models.js');
  expect(stdout).not.toMatch(/dist.(formats|analysis|sources|stats)/);
});

test.each([
  ['"clock"', () => drawn().callSites({ clock: 'sun' as never })],
  ['must be an object', () => drawn().callSites('cpu' as never)],
  ['no option "source"', () => drawn().save(join(tempFolder(), 'a'), { source: false } as never)],
  ['"sources"', () => drawn().save(join(tempFolder(), 'a'), { sources: 'no' as never })],
  ['path', () => drawn().save(undefined as never)],
  ['path', () => loadProfile([])],
])('a bad argument is named: %s', (name, call) => {
  expect(call).toThrow(
    expect.objectContaining({ code: 'ERR_PROFILER_INVALID_OPTION', message: expect.stringContaining(name) }),
  );
});

describe('save', () => {
  test('round-trips, also over one of the files that were merged', () => {
    const folder = tempFolder({ other: fileOf(drawStream('a:1 x1000')) });
    const [path, other] = [join(folder, 'saved'), join(folder, 'other')];
    drawn().save(path);
    expect(loadProfile(path).callSites()).toEqual(drawn().callSites());
    loadProfile([path, other]).save(path);
    expect(loadProfile(path).callSites()[0].hits).toBe(1600);
    expect(loadProfile(folder).samples).toBe(2000);
  });

  test('names a folder that is missing', () => {
    expect(() => drawn().save(join(tempFolder(), 'no', 'file'))).toThrow(
      /Cannot save to .*no such file or folder/,
    );
  });

  test.skipIf(process.platform === 'win32')('keeps a link, and makes the file behind it private', () => {
    const folder = tempFolder({ real: 'old' });
    fs.chmodSync(join(folder, 'real'), 0o644);
    fs.symlinkSync('real', join(folder, 'link'));
    drawn().save(join(folder, 'link'));
    expect(loadProfile(join(folder, 'real')).samples).toBe(1000);
    expect(fs.statSync(join(folder, 'real')).mode & 0o777).toBe(0o600);
  });

  test.skipIf(process.platform === 'win32')('leaves the old file when a write fails midway', async () => {
    const many = Array.from({ length: 2000 }, (_, line) => `f:${line + 1} x1`).join('\n');
    const cwd = tempFolder({ big: fileOf(drawStream(many)), kept: 'old' });
    const script = `require(process.argv[1]).loadProfile('big').save('kept')`;
    const limited = `trap '' XFSZ; ulimit -f 2; exec "$@"`;
    const { stderr } = await run('sh', ['-c', limited, 'sh', process.execPath, '-e', script, builtPath], {
      cwd,
    });
    expect(stderr).toContain('Cannot save to "kept"');
    expect(fs.readFileSync(join(cwd, 'kept'), 'utf8')).toBe('old');
    expect(fs.readdirSync(cwd).sort()).toEqual(['big', 'kept']);
  });

  test('without sources keeps every position and no text', () => {
    const map = (file: string) => ({
      version: 3,
      sources: [file],
      sourcesContent: ['\n\n  go(SECRET);'],
      names: [],
      mappings: 'AAEE',
    });
    const inline = Buffer.from(JSON.stringify(map('inline.ts'))).toString('base64');
    const sectioned = { version: 3, sections: [{ offset: { line: 0, column: 0 }, map: map('part.ts') }] };
    const writer = new StreamWriter(describeStream());
    const add = (name: string, source: string, offset = 0) => {
      const script = writer.script({ name });
      const frame = writer.frame({
        function: writer.function({ name: '', script }),
        precision: Precision.exact,
        position: { offset },
      });
      writer.sample({ kind: SampleKind.javascript, timeMicros: 0, stack: writer.stack(0, frame) });
      writer.source(script, source);
      return script;
    };
    add('/srv/plain.js', '1;\r\n2;\u2028 go(SECRET);', 8);
    writer.sourceMap(
      add('/srv/inline.js', `go(SECRET);\n//# sourceMappingURL=data:application/json;base64,${inline}\n`),
      MapStatus.inlineInSource,
      '',
      '',
    );
    const bundle = add('/srv/bundle.js', 'go(SECRET);');
    writer.sourceMap(bundle, MapStatus.saved, '/srv/bundle.js.map', JSON.stringify(sectioned));
    writer.original(bundle, 'other.ts', 'SECRET');
    writer.sourceMap(add('/srv/torn.js', 'go(SECRET);'), MapStatus.saved, '', '{"sourcesContent":["SECRET');
    add('data:text/javascript,go(SECRET)', 'go(SECRET)');

    const path = join(tempFolder(), 'saved');
    const profile = profileFromChunks(writer.flush());
    profile.save(path, { sources: false });
    const saved = fs.readFileSync(path, 'latin1');
    expect(saved).not.toContain('SECRET');
    expect(saved).not.toContain(inline.slice(0, 20));
    expect(profile.callSites().map((site) => site.text)).toEqual(Array(5).fill('go(SECRET)'));
    expect(loadProfile(path).callSites()).toMatchObject([
      { file: '/srv/inline.ts', line: 3, column: 3, text: null },
      { file: '/srv/part.ts', line: 3, column: 3, text: null },
      { file: '/srv/plain.js', line: 3, column: 2, text: null },
      { file: '/srv/torn.js', line: 1, column: 1, text: null },
      { file: expect.stringContaining('data URL'), text: null },
    ]);
  });
});

test('findings, views and samples take filters, and refuse what they do not know', () => {
  const profile = drawn();
  expect(profile.findings({ top: 1 }).findings).toMatchObject([{ site: { function: 'a', fraction: 0.6 } }]);
  expect(profile.view({ by: 'file', kind: ['blocked'] })).toMatchObject([
    { file: '/srv/b.js', self: { fraction: 1 } },
  ]);
  expect(profile.callers(/^a$/).total.hits).toBe(600);
  expect(profile.callees('b').self.hits).toBe(400);
  expect(profile.tree({ clock: 'cpu' })).toHaveLength(1);
  expect(profile.randomSamples({ count: 2, focus: ['b'] })).toMatchObject([
    { state: 'blocked' },
    { state: 'blocked' },
  ]);
  expect(profile.callSites()).toHaveLength(2);
  expect(() => profile.view({ parents: 0 })).toThrow('"parents" must be a whole number from 1');
  expect(() => profile.callers('')).toThrow('The pattern must be');
});
