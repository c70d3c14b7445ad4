// The rules for the paths and shells of Windows and macOS, which hold on whatever system reads a profile.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pathWithin } from '../../src/analysis/diff/matching';
import { ownerOf, packageOf } from '../../src/analysis/select/code-owner';
import { portablePath } from '../../src/base/paths';
import { shellWord } from '../../src/base/shell-word';
import { expandWildcards } from '../../src/cli/wildcards';
import { loadProfileData } from '../../src/formats/load';
import { fileMatcher, type FunctionTarget, parseTarget } from '../../src/instrument/target';
import { withPreload } from '../../src/modes/whole-run/preload-flags';
import { ownName } from '../../src/profile/own-files';
import { Precision, SampleKind } from '../../src/profile/records';
import { ask } from '../../src/query/questions';
import { Reader } from '../../src/query/reader';
import { urlFrom } from '../../src/sampling/fallback/source-maps';
import { fileHeader } from '../../src/wire/file-header';
import { StreamWriter } from '../../src/wire/stream-writer';
import { Names } from '../../src/viewer/names';
import { tempFolder } from '../support/folders';

const { raw } = String;

test.each([
  [raw`C:\app`, raw`C:\app\src\a.js`, 'src/a.js'],
  [raw`c:\App`, raw`C:\app\src\A.js`, 'src/A.js'],
  [raw`\\server\share\app`, raw`\\SERVER\share\app\a.js`, 'a.js'],
  [raw`C:\app`, raw`C:\apple\a.js`, 'C:/apple/a.js'],
  [raw`C:\app`, raw`D:\app\a.js`, 'D:/app/a.js'],
  ['/app', '/App/a.js', '/App/a.js'],
  ['/app', '/app/src/a.js', 'src/a.js'],
])('from %s, %s is %s', (folder, file, expected) => {
  expect([portablePath(folder, file), pathWithin(folder, file)]).toEqual([expected, expected]);
});

test('on other systems a backslash is part of a name', () => {
  expect(portablePath('/app', raw`/app\a.js`)).toBe(raw`/app\a.js`);
});

test('the page shortens the Windows paths in a sentence', () => {
  expect(new Names(raw`C:\app`).sentence(raw`in f (C:\app\a.js:1)`)).toBe('in f (a.js:1)');
});

test.each([
  [raw`C:\a b\dist`, 'file:///C:/a%20b/dist/modes/preload.js'],
  [raw`c:\a\dist`, raw`C:\a\dist\modes\preload.js`],
  [raw`\\server\share\dist`, 'file://server/share/dist/modes/preload.js'],
  ['/a/dist', 'file:///a/dist/modes/preload.js'],
])('our own file under %s is known as %s', (home, name) => {
  expect(ownName(name, home)).toBe('profiler:modes/preload.js');
});

test('a package is known by either slash', () => {
  const file = raw`C:\app\node_modules\@scope\name\index.js`;
  expect([ownerOf(file), packageOf(file)]).toEqual([ownerOf('/node_modules/a/b.js'), '@scope/name']);
});

test.each([raw`src\Cart.js:total`, raw`c:\app\src\cart.js:total`, raw`.\src\cart:total`])(
  'the target %s is found on Windows',
  (text) => {
    const target = parseTarget(text) as FunctionTarget;
    const paths = [raw`C:\app\src\cart.js`, raw`C:\app\node_modules\x\src\cart.js`];
    expect([target.function, ...paths.map(fileMatcher(target))]).toEqual(['total', true, false]);
  },
);

test("a map may give Windows paths, but no other server's share", () => {
  const [onDrive, onShare] = [new URL('file:///C:/app/a.js'), new URL('file://server/share/a.js')];
  expect(urlFrom(raw`D:\c#\50%.ts`, onDrive).href).toBe('file:///D:/c%23/50%25.ts');
  expect(urlFrom('a.js.map', onShare).href).toBe('file://server/share/a.js.map');
  for (const address of [raw`\\other\share\a.map`, '//other/share/a.map', 'file://other/share/a.map'])
    expect(() => urlFrom(address, onDrive)).toThrow('not a local file');
});

describe.each([
  [raw`C:\My App`, 'file:///C:/My%20App'],
  [raw`\\server\share\app`, 'file://server/share/app'],
])('a profile from %s', (cwd, url) => {
  function load() {
    const description = {
      engine: 'inspector',
      rate: 1000,
      pid: 1,
      threadId: 0,
      startedAt: 0,
      platform: 'win32',
      cwd,
    };
    const writer = new StreamWriter(JSON.stringify(description));
    const start = { line: 1, column: 1 };
    const fn = writer.function({
      name: 'work',
      script: writer.script({ name: `${url}/src/Cart.js` }),
      start,
    });
    const frame = writer.frame({ function: fn, precision: Precision.approximate, position: start });
    writer.sample({ kind: SampleKind.javascript, timeMicros: 1, stack: writer.stack(0, frame) });
    writer.end(2);
    const folder = tempFolder({ 'a.prof': Buffer.concat([fileHeader(), writer.flush()]) });
    return new Reader(loadProfileData([join(folder, 'a.prof')]));
  }

  test('names its files as Windows does, and filters them in any case', () => {
    expect(ask(load(), 'callSites', { focus: [raw`src\cart.js`] })).toMatchObject([
      { file: raw`${cwd}\src\Cart.js` },
    ]);
  });
});

test.each([
  [raw`C:\app\a.prof`, raw`C:\app\a.prof`],
  [raw`C:\My App\a.prof`, raw`"C:\My App\a.prof"`],
  ['C:\\My App\\', '"C:\\My App\\\\"'],
  ['http>50ms', '"http>50ms"'],
  ['-a.b', '"-a.b"'],
  ["a.js:$it's", "'a.js:$it''s'"],
  ['$(a) " & b', "'$(a) ? ? b'"],
])('in a command for Windows, %s is %s', (word, quoted) => {
  expect(shellWord(word, 'win32')).toBe(quoted);
});

test('zsh is not asked to expand a leading =', () => {
  expect(['=a', 'a=b'].map((word) => shellWord(word, 'darwin'))).toEqual(["'=a'", 'a=b']);
});

test('NODE_OPTIONS gets a Windows path with its backslashes escaped', () => {
  expect(withPreload('-a', raw`C:\A B\s.cjs`)).toBe(raw`-a --require="C:\\A B\\s.cjs"`);
});

test('wildcards are expanded where the shell does not', () => {
  const folder = tempFolder({ 'out(1).prof': '', 'OUT2.prof': '', outxprof: '', '.out.prof': '' });
  const expand = (name: string, platform = 'win32') => expandWildcards(join(folder, name), platform);
  const within = (...names: string[]) => names.map((name) => join(folder, name));
  expect([expand('*out*.prof'), expand('out(?).prof'), expand('none*'), expand('*', 'darwin')]).toEqual([
    within('OUT2.prof', 'out(1).prof'),
    within('out(1).prof'),
    within('none*'),
    within('*'),
  ]);
});
