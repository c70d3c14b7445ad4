// The command and the API that write a page, with no browser.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { runCli, runNode, succeeded } from '../support/children';
import { drawStream, fileOf } from '../support/drawn';
import { linkedProject, tempFolder } from '../support/folders';
import { jsonReport } from '../support/printed';
import { busyProgram } from '../support/workloads';
import { blockOf, contentsOf } from './pages';

const profile = (drawing = 'main:1 > work:2 x100') => fileOf(drawStream(drawing));
const pageIn = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');

test('a page of whole files holds all that a report needs, and --no-sources leaves out the text of both sides', async () => {
  const cwd = tempFolder({
    'app.js': `// SECRET\n${busyProgram('work')}`.replace('work();', "work('SECRET');"),
  });
  await succeeded(runCli(['run', '-o', 'app.prof', '--repeat', '2', 'app.js'], { cwd }));
  const { stderr } = await succeeded(runCli(['html', 'app.prof', '--whole-files'], { cwd }));
  expect(stderr).toBe('profiler: Wrote app.html, which holds the whole source text of every sampled file.\n');
  const html = pageIn(cwd, 'app.html');
  const reports = [contentsOf(html).data, loadProfileData([join(cwd, 'app.prof')])].map((data) =>
    jsonReport(data, {}),
  );
  expect(reports[0]).toBe(reports[1]);

  const bare = await succeeded(
    runCli(['html', 'app.prof', '--before', 'app.prof', '--no-sources', '-o', '-'], { cwd }),
  );
  const holdsSecret = (page: string) =>
    ['opening', 'contents'].map((id) => blockOf(page, id).includes('SECRET'));
  expect([holdsSecret(html), holdsSecret(bare.stdout)]).toEqual([[true, true], [false, false]]); // prettier-ignore
  expect(contentsOf(bare.stdout).comparison?.runs.before).toHaveLength(2);
});

test('the viewer adds under 261 KB, carries its licence, and names no address', async () => {
  const cwd = tempFolder({ 'runs/a.prof': profile() });
  await succeeded(runCli(['html', 'runs/'], { cwd }));
  const html = pageIn(cwd, 'runs.html');
  expect(html.length).toBeLessThan(261_000);
  expect(html).toMatch(/Preact[^]*MIT License[^]*Permission is hereby granted/);
  expect(html.match(/\b(?:src|href)="(?!data:)/g)).toBeNull();
});

test.each([
  [['missing.prof'], 'missing.prof'],
  [['a.prof', '-o', 'b.prof'], 'would be lost'],
  [['a.prof', '-o', 'no/such/folder.html'], 'Cannot save'],
  [['a.prof', '--units', '1:2'], "needs option '--before'"],
  [['a.prof', '--whole-files', '--no-sources'], 'cannot be used with'],
  [['a.prof', '--open', '-o', '-'], 'needs a file'],
  [['a.prof', '--metric', 'retained'], 'has no allocations'],
  [['a.prof', '--before', 'idle.prof'], 'no busy sample to compare'],
])('html %j fails, says why and writes nothing', async (args, why) => {
  const files = { 'a.prof': profile(), 'b.prof': profile(), 'idle.prof': profile('- x9 idle') };
  const cwd = tempFolder(files);
  const { code, stderr } = await runCli(['html', ...args], { cwd });
  expect([code, stderr, existsSync(join(cwd, 'a.html'))]).toEqual([1, expect.stringContaining(why), false]);
  expect(readFileSync(join(cwd, 'b.prof'))).toEqual(files['b.prof']);
});

test.skipIf(process.platform === 'win32')(
  'run --open opens the page, and ends as the program did, with a browser or none',
  async () => {
    const cwd = tempFolder({
      'app.js': 'process.exitCode = 3;',
      browser: '#!/bin/sh\necho "$1" > opened.part && mv opened.part opened',
    });
    chmodSync(join(cwd, 'browser'), 0o755);
    const runWith = (BROWSER: string) =>
      runCli(['run', '--open', '-o', 'my #1.prof', 'app.js'], { cwd, env: { BROWSER } });
    expect((await runWith(join(cwd, 'browser'))).code).toBe(3);
    await expect.poll(() => existsSync(join(cwd, 'opened')), { timeout: 60_000 }).toBe(true);
    expect(pageIn(cwd, 'opened')).toBe(`${pathToFileURL(join(cwd, 'my #1.html')).href}\n`);
    expect(contentsOf(pageIn(cwd, 'my #1.html')).data.streams).toHaveLength(1);

    expect(await runWith(join(cwd, 'missing'))).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('No browser was opened'),
    });
  },
);

test('saveHtml writes the same page as the command, and checks its options', async () => {
  const cwd = linkedProject({
    'a.prof': profile(),
    'b.prof': profile('main:1 > work:2 x300'),
    'api.js': `const assert = require('node:assert');
      const after = require('profiler').loadProfile('b.prof');
      after.saveHtml('api.html', { before: 'a.prof', units: { before: 1, after: 3 } });
      for (const options of [null, { source: false }, { sources: 0 }, { wholeFiles: 1 }, { wholeFiles: true, sources: false }, { before: 1 }, { metric: 'bytes' }, { metric: 'allocated' }, { units: { before: 1, after: 1 } }, { before: after, units: 2 }])
        assert.throws(() => after.saveHtml('bad.html', options), { code: 'ERR_PROFILER_INVALID_OPTION' });`,
  });
  await succeeded(runNode(['api.js'], { cwd }));
  await succeeded(runCli(['html', 'b.prof', '--before', 'a.prof', '--units', '1:3'], { cwd }));
  expect(pageIn(cwd, 'api.html') === pageIn(cwd, 'b.html')).toBe(true);
  expect(contentsOf(pageIn(cwd, 'api.html')).comparison?.units).toEqual({ before: 1, after: 3 });
});
