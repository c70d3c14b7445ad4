// What an error tells the user to do must work.
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { loadProfileData } from '../../../src/formats/load';
import { checkMergedCount } from '../../../src/formats/refusals';
import { tempFolder } from '../../support/folders';
import { imported, refusal, seen } from '../exchange';

const PERF_SCRIPT =
  'node 4711 52.104233: 250000 cpu-clock:pppH: \n\t    7f3a JS:*spin /a.js:1:14+0x1a (/tmp/perf-4711.map)\n';

test.each<[string, string | Buffer]>([
  ['`perf script`.*stackcollapse-perf', PERF_SCRIPT],
  ['`perf script`', `# ========\n# captured on    : Mon\n${'# more\n'.repeat(900)}${PERF_SCRIPT}`],
  ["Linux's perf.*perf script", 'PERFILE2h\0\0\0'],
  ['V8 log.*--preprocess', 'v8-version,11,3,244,8,-node.38,0\ntick,0x1,2\n'],
  ['V8 log.*speedscope', '{\n  "code": [\n    {\n      "name": "/usr/bin/node"'],
  ['summary', 'Statistical profiling result from isolate.log, (9 ticks).\n'],
  ['Firefox', '{"libs":[],"meta":{}}'],
  ['coverage', '{"result":[{"scriptId":"7"}]}'],
  ['zip archive', 'PK\x03\x04\x14\0'],
  ['web page', '<!DOCTYPE html>\n<title>run 2'],
  ["Perfetto's binary format", Buffer.alloc(4000, '\n\x02@\x01')],
  ['heap snapshot', gzipSync('{"snapshot":{"meta":{}}}')],
])('names %s', (expected, content) =>
  expect(refusal(content)).toMatch(new RegExp(`^NOT_A_PROFILE: .*${expected}`)),
);

test.each([
  ['main;parse 1\n', 'Split its text'],
  ['{"nodes":[', 'Record for less time'],
])('an oversized file that begins with %j is not told to use a range of time', (start, advice) => {
  const path = join(tempFolder({ large: start.padEnd(5000, '\n') }), 'large');
  truncateSync(path, 300 * 2 ** 20);
  expect(() => loadProfileData([path])).toThrow(
    new RegExp(`imported as \\w+\\. ${advice}[^]*(?<!--from.*)$`),
  );
});

test('folded stacks give the same report once they are split', () => {
  const [first, second] = ['a;b (a.js:1) 1\nc 4\n', 'a;b (a.js:1) 2\n'];
  expect(seen(loadProfileData([tempFolder({ first, second })])).sites).toEqual(
    seen(imported(first + second)).sites,
  );
});

test('a file that unpacks too far is read once it is unpacked', () => {
  const packed = gzipSync(`{"nodes":[{"id":1,"callFrame":{},"hitCount":3}]}${' '.repeat(65 << 20)}`);
  expect(refusal(packed)).toMatch(/^TOO_LARGE: .* unpack it first with `gzip -d`/);
  expect(seen(imported(gunzipSync(packed))).samples).toBe(3);
});

test('a bad line of folded stacks can be made a comment', () => {
  expect(refusal('a;b 1\nTotal: many\n')).toContain('start it with "# "');
  expect(seen(imported('a;b 1\n# Total: many\n')).samples).toBe(1);
});

test('only a limit on all files together leads to reading fewer', () => {
  expect(() => checkMergedCount('"last"', 'samples', Infinity)).toThrow('Read fewer files');
  expect(refusal('a;b 1e13')).not.toMatch(/fewer files|--from/);
});
