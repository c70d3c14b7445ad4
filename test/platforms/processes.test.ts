// The rules for the processes of Windows and macOS. Each test has `process.platform` say that it runs there.
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { factsOf } from '../../src/modes/whole-run/command';
import { runNode, succeeded } from '../support/children';
import { linkedProject, tempFolder } from '../support/folders';
import { cliPath, projectRoot } from '../support/paths';

const pretending = (platform: string) =>
  `Object.defineProperty(process, 'platform', { value: '${platform}' });`;
const built = (path: string) => `require(${JSON.stringify(join(projectRoot, 'dist', path))})`;

function pretend(platform: string): void {
  const real = Object.getOwnPropertyDescriptor(process, 'platform')!;
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', real));
}

test.each([
  ['tool', []],
  ['tool.cmd', []],
  ['C:\\Windows\\system32\\CMD.EXE', ['/d', '/s', '/c', '"echo a && call tool x"']],
  ['powershell.exe', ['-NoProfile', '-Command', 'tool']],
])('on Windows, the flags in a .cmd file are found through Path for %s', (file, args) => {
  const bin = tempFolder({ tool: '#!/bin/sh\n', 'tool.cmd': '@node --permission "%~dp0\\tool.js" %*\r\n' });
  pretend('win32');
  expect(factsOf({ file, args, env: { Path: `none;"${bin}"`, PathExt: '.EXE;.CMD' } }).text).toContain(
    '--permission',
  );
});

test('on Windows, programs are known without their case and ending', () => {
  pretend('win32');
  const facts = (file: string, ...args: string[]) => factsOf({ file, args, env: {} });
  expect([
    facts('C:\\Program Files\\nodejs\\Node.EXE').isNode,
    facts('docker.exe', 'run').isSandbox,
    facts('cmd.exe', '/d', '/s', '/c', '"wsl node a.js"').isSandbox,
  ]).toEqual([true, true, true]);
});

test('Electron is known in a macOS bundle', () => {
  const app = tempFolder({ 'MacOS/Editor': '', 'Frameworks/Electron Framework.framework/a': '' });
  expect(factsOf({ file: join(app, 'MacOS/Editor'), args: [], env: {} }).isElectron).toBe(true);
});

test.each([
  ['if not defined NODE_OPTIONS set NODE_OPTIONS=-a\nnode a.js', /only if that is unset/],
  ['IF "%NODE_OPTIONS%"=="" set NODE_OPTIONS=-a\nnode a.js', /only if that is unset/],
  ['set NODE_OPTIONS=%NODE_OPTIONS% -a\nnode a.js', /^followed$/],
])('a Windows script keeps its default: %j', async (text, outcome) => {
  const start = JSON.stringify({ text, isNode: true, hasNodeOptions: false });
  const code = `console.log(${built('modes/whole-run/choose-stub')}.chooseStub(${start}).reason ?? 'followed')`;
  expect((await succeeded(runNode(['-e', code]))).stdout.trim()).toMatch(outcome);
});

test('on Windows, a child keeps its Node_Options, and gets no second one', async () => {
  const cwd = tempFolder({
    'app.js': `${pretending('win32')}
      const child = { file: process.execPath, args: [], env: { Node_Options: '--a' } };
      const env = ${built('modes/whole-run/children')}.followedVariables(child, { continuous: {} });
      console.log(Object.entries(env).filter(([name]) => /options/i.test(name)).join(' '));`,
  });
  const { stdout } = await succeeded(runNode(['app.js'], { cwd }));
  expect(stdout).toMatch(/^Node_Options,--a --require=[^,]*\n$/);
});

test('on Windows, a command that a signal stopped ends with the code that a shell would show', async () => {
  const code = `const { dieOf } = ${built('cli/signals')}; ${pretending('win32')} dieOf('SIGINT');`;
  expect(await runNode(['-e', code])).toMatchObject({ code: 130, signal: null });
});

test('on Windows, every run of a service finds the same folder of unsent files', async () => {
  const temporary = tempFolder();
  const code = `const { makeTemporaryFolder } = ${built('modes/pushing/temporary-folder')};
    ${pretending('win32')} delete process.geteuid;
    const make = () => makeTemporaryFolder({ destination: () => ({ url: 'http://localhost' }) });
    console.log(make() === make());`;
  const { stdout } = await succeeded(runNode(['-e', code], { env: { TMPDIR: temporary, TEMP: temporary } }));
  expect(stdout).toBe('true\n');
});

test('on Windows, a capture is appended in place, whatever mode the file reports', async () => {
  const cwd = linkedProject({
    'app.js': `const fs = require('node:fs');
      const profile = require('profiler').startSampling().stop();
      profile.save('a.prof'); fs.chmodSync('a.prof', 0o666); fs.linkSync('a.prof', 'same.prof');
      ${pretending('win32')} profile.save('a.prof', { append: true });`,
  });
  await succeeded(runNode(['app.js'], { cwd }));
  expect(statSync(join(cwd, 'same.prof')).size).toBe(statSync(join(cwd, 'a.prof')).size);
});

test('on macOS, the run that counts reads the input file from its start too', () => {
  const cwd = tempFolder({
    'mac.js': pretending('darwin'),
    'input.txt': 'all of it.',
    'app.js': `const fs = require('node:fs'); fs.appendFileSync('read.txt', fs.readFileSync(0));`,
  });
  const input = openSync(join(cwd, 'input.txt'), 'r');
  onTestFinished(() => closeSync(input));
  const args = ['-r', './mac.js', cliPath, 'run', '--counts', '-o', 'a.prof', 'app.js'];
  const { status } = spawnSync(process.execPath, args, { cwd, stdio: [input, 'ignore', 'ignore'] });
  expect([status, readFileSync(join(cwd, 'read.txt'), 'utf8')]).toEqual([0, 'all of it.all of it.']);
});
