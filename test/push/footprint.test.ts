import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { registerPath } from '../support/paths';

const uploader = join(dirname(registerPath), 'push', 'uploader.js');

test('the uploader loads one file of ours, and none of the large modules that it can do without', () => {
  // `-e` may load some modules by itself, so those that the uploader asks for are noted too.
  const program = `
    const known = new Set(process.moduleLoadList);
    const Module = require('node:module');
    const asked = [];
    const load = Module._load;
    Module._load = (name, ...rest) => (asked.push(name), load(name, ...rest));
    require(process.argv[1]);
    const loaded = process.moduleLoadList.filter((name) => !known.has(name));
    require('node:fs').writeSync(1, JSON.stringify({ files: Object.keys(require.cache), names: [...asked, ...loaded] }));
    process.exit();`;
  const output = execFileSync(process.execPath, ['-e', program, uploader], { encoding: 'utf8' });
  const { files, names } = JSON.parse(output) as { files: string[]; names: string[] };
  expect(files.filter((file) => !/node_modules[\\/](protobufjs|long)[\\/]/.test(file))).toEqual([uploader]);
  expect(names).toContain('node:http');
  expect(names.filter((name) => /^(node:|NativeModule )(perf_hooks|https)$/.test(name))).toEqual([]);
});

test('the uploader turns its optimizer on once the run has ended, and not before', () => {
  const program = `
    require('node:v8').setFlagsFromString = (flag) => console.log(flag);
    require(process.argv[1]);
    console.log('started');`;
  // Its stdin closes at once, as when the root is killed.
  const args = ['--no-opt', '-e', program, uploader];
  expect(execFileSync(process.execPath, args, { input: '', encoding: 'utf8' })).toBe('started\n--opt\n');
});
