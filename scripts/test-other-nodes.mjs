// Runs the tests that can depend on V8 or on Node's internals under each supported Node major but the running one.
// With --oldest, runs a slice of them under the oldest admitted release of every major.
// Usage: npm run test:other-nodes -- [--all] [--oldest] [MAJOR...]
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parseArgs } from 'node:util';
import { chosenMajors, installedNode, officialNode, otherMajors, RELEASES } from './lib/nodes.mjs';
import { main, root, run } from './lib/project.mjs';

/** The folders of test/ that `npm test` covers for every major. A folder that is not listed runs on each. */
const PORTABLE = [
  ...['analysis', 'api', 'architecture', 'base', 'cli', 'e2e', 'formats', 'golden', 'html', 'phrases'],
  ...['json', 'mcp', 'platforms', 'profile', 'push', 'query', 'report', 'sources', 'stats', 'viewer', 'wire'],
];

/** What is most likely to differ within a major: V8's layout, libuv, and Node's loader and library. */
const SLICE_FOR_OLDEST = [
  ...['doctor/doctor', 'attach/address', 'capture/oracle', 'capture/imports', 'capture/allocations'],
  ...['capture/pool', 'capture/odd-code', 'tracking/contexts', 'instrument/http'],
];

function filtersOfWhatCanDiffer(oldest) {
  if (oldest) return ['--tags-filter=!portable', ...SLICE_FOR_OLDEST.map((name) => `test/${name}.test.ts`)];
  const folders = readdirSync(join(root, 'test')).filter((name) => !PORTABLE.includes(name));
  return ['--tags-filter=!portable', ...folders.map((name) => `test/${name}`)];
}

function runUnder({ prefix }, args) {
  const bin = join(prefix, 'bin');
  run(join(bin, 'node'), args, { env: { ...process.env, PATH: bin + delimiter + process.env.PATH } });
}

function testOn(major, oldest, filters) {
  const newest = process.platform === 'linux' ? officialNode(major) : installedNode(major);
  if (!newest)
    throw new Error(`put micromamba on PATH to get Node ${major}, or a Node in NODES_DIR/${major}`);
  const node = oldest ? officialNode(major, RELEASES[major].oldest) : newest;
  console.error(`\nTesting on Node ${node.version}`);
  // Against the newest headers, as the prebuilds are.
  runUnder(newest, ['scripts/build-addon.mjs']);
  runUnder(newest, ['scripts/build-fallback.mjs']);
  runUnder(node, ['node_modules/vitest/vitest.mjs', 'run', ...filters]);
}

await main(() => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { all: { type: 'boolean' }, oldest: { type: 'boolean' } },
  });
  const majors = positionals.length > 0 || values.oldest ? chosenMajors(positionals) : otherMajors();
  // One dist/ serves every major.
  run(process.execPath, ['scripts/setup.mjs', '--no-addon']);
  const failed = majors.filter((major) => {
    try {
      testOn(major, values.oldest, values.all ? [] : filtersOfWhatCanDiffer(values.oldest));
      return false;
    } catch (error) {
      // The other majors still run, since it helps to know which of them share the failure.
      console.error(error.message);
      return true;
    }
  });
  if (failed.length > 0) throw new Error(`the tests failed on Node ${failed.join(', ')}`);
});
