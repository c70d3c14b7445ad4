import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, runNode, succeeded } from '../support/children';
import { engines } from '../support/engines';
import { tempFolder } from '../support/folders';
import { indexPath, projectRoot } from '../support/paths';
import { readReport, runRegistered } from '../support/reports';
import { PORTABLE } from '../support/tags';

const { loadProfile } = createRequire(__filename)(indexPath) as typeof import('../../src/index');

const program = join(projectRoot, 'test/capture/programs/secrets.cjs');
const secrets = { IN_NAME: 'swordfish', IN_TEXT: 'hunter2' };

/** Which of the secrets a file holds, in any encoding that a profile uses. */
function secretsIn(path: string): string[] {
  const text = readFileSync(path, 'latin1').replaceAll('\0', '');
  const decoded = [...text.matchAll(/base64,([\w+/]+)/g)].map(([, data]) => Buffer.from(data, 'base64'));
  return Object.values(secrets).filter((secret) => [text, ...decoded].some((each) => each.includes(secret)));
}

async function record(engine: string, sources: string) {
  const folder = tempFolder();
  const env = { ...secrets, PROFILER_ENGINE: engine, PROFILER_SOURCES: sources };
  const { output, code } = await runRegistered(folder, [program], { env });
  const report = await readReport(output);
  expect([code, report.engine]).toEqual([0, engine]);

  const fileOf = (name: string) => report.sites.find((site) => site.function === name)?.file;
  expect(fileOf('oddPath')).toBe(join(folder, 'what?#@.js'));
  expect(fileOf('pathWithQuery')).toBe('/virtual/page.js');
  expect(fileOf('bySourceUrl')).toBe('https://cdn.test/named.js');
  expect(fileOf('inDataUrl')).toMatch(/^\[data URL\]#/);
  expect(report.sites.map(({ file }) => file)).toEqual(
    expect.arrayContaining(['https://cdn.test/inline.ts', join(folder, 'linked.ts')]),
  );
  for (const [one, other, file] of [
    ['first', 'second', 'https://cdn.test/rule.js'],
    ['oldVersion', 'newerVersion', join(folder, 'plugin.mjs')],
  ]) {
    expect([one, other].map((name) => fileOf(name)?.replace(/#[\da-f]{8}$/, ''))).toEqual([file, file]);
    expect(fileOf(one)).not.toBe(fileOf(other));
  }
  return { folder, output, report };
}

describe.each(engines)('the %s engine', (engine) => {
  test('saves and exports no text without sources', async () => {
    const { folder, output, report } = await record(engine, '0');
    expect(secretsIn(output)).toEqual([]);
    expect((report.kinds as { regexp: number }).regexp).toBeGreaterThan(0);
    await succeeded(runCli(['export', output, '--format', 'folded', '-o', 'out.txt'], { cwd: folder }));
    expect(secretsIn(join(folder, 'out.txt'))).toEqual([]);
  });

  test('saves no credential or query with sources, and the text can be removed later', async () => {
    const { folder, output } = await record(engine, '1');
    expect(secretsIn(output)).toEqual([secrets.IN_TEXT]);
    loadProfile(output).save(join(folder, 'bare.prof'), { sources: false });
    expect(secretsIn(join(folder, 'bare.prof'))).toEqual([]);
  });
});

test.each([
  [[], [secrets.IN_TEXT]],
  [['--no-sources'], []],
])('counting calls with %j keeps to the same rules', PORTABLE, async (flags, expected) => {
  const cwd = tempFolder();
  await succeeded(runCli(['run', '--counts', ...flags, '-o', 'out.prof', program], { cwd, env: secrets }));
  expect(readFileSync(join(cwd, 'out.prof')).includes('"holds":"counts"')).toBe(true);
  expect(secretsIn(join(cwd, 'out.prof'))).toEqual(expected);
});

test('an argument of an evaluated program is not saved as its script', async () => {
  const args = ['-e', '0', `https://user:${secrets.IN_NAME}@db.test`];
  const running = runRegistered(tempFolder(), args);
  await succeeded(running);
  expect(secretsIn((await running).output)).toEqual([]);
});

test('an argument of an evaluated program is not saved with the notice that it was not sampled', async () => {
  const output = join(tempFolder(), 'out.prof');
  const source = `
    const from = (name) => require(${JSON.stringify(join(projectRoot, 'dist/'))} + name);
    const output = from('sampling/output/output-file').createOutput(${JSON.stringify(output)});
    from('modes/whole-run/notice-stream').appendNoticeStream({ output, rate: 1000 }, 'Not sampled.');`;
  await succeeded(runNode(['-e', source, `https://user:${secrets.IN_NAME}@db.test`]));
  expect(readFileSync(output, 'latin1')).toContain('Not sampled.');
  expect(secretsIn(output)).toEqual([]);
});
