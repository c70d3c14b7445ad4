// What keeps the start of sampling short, as far as it can be checked without a clock.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath, platformHasAddon, projectRoot } from '../support/paths';

const profiler = `require(${JSON.stringify(indexPath)})`;

test.each([
  ['preload', 60],
  ['sampler', 20],
])('the joined %s is quick to parse', (name, leastCompiledAtOnce) => {
  const code = readFileSync(join(projectRoot, 'dist', 'modes', `${name}.js`), 'utf8');
  expect(code.match(/\P{ASCII}|\\p\{/gu)).toBeNull();
  expect(code.match(/require\(\s*"node:fs"\)/g)).toHaveLength(1);
  expect(code.match(/^var \w+=\(function /gm)?.length).toBeGreaterThan(leastCompiledAtOnce);
});

describe.runIf(platformHasAddon)('the first startSampling', () => {
  test("loads two files of ours, and none of Node's streams", async () => {
    const cwd = tempFolder({
      'app.js': `const before = process.moduleLoadList.length;
        ${profiler}.startSampling();
        console.log(JSON.stringify([Object.keys(require.cache), process.moduleLoadList.slice(before)]));`,
    });
    const { stdout } = await succeeded(runNode(['app.js'], { cwd }));
    const [files, builtins] = JSON.parse(stdout) as string[][];
    const ours = files.filter((path) => !/app\.js$|\.node$/.test(path));
    expect(ours.map((path) => relative(projectRoot, path))).toEqual([
      'dist/index.js',
      'dist/modes/sampler.js',
    ]);
    expect(builtins.filter((name) => /stream|worker/.test(name))).toEqual([]);
  });

  test('and the saving of its profile load no reader', async () => {
    const cwd = tempFolder({
      'app.js': `const sampler = ${profiler}.startSampling();
        const before = Object.keys(require.cache).length;
        sampler.stop().save('out.prof');
        console.log(JSON.stringify(Object.keys(require.cache).slice(before)));`,
    });
    const files = JSON.parse((await succeeded(runNode(['app.js'], { cwd }))).stdout) as string[];
    expect(files.map((path) => relative(projectRoot, path))).toEqual([
      'dist/api/profile.js',
      'dist/api/models.js',
    ]);
  });

  test("lets the API's other files mark their work as the profiler's own", async () => {
    const built = (name: string) => `require(${JSON.stringify(join(projectRoot, 'dist', 'sampling', name))})`;
    const source = `${profiler}.startSampling();
      const depth = () => ${built('addon')}.loadAddon().controlWords[0];
      console.log([${built('own-time')}.asOwnTime(depth), depth()].join());`;
    expect((await succeeded(runNode(['-e', source]))).stdout).toBe('1,0\n');
  });

  test('knows which thread it is on', async () => {
    const cwd = tempFolder({
      'app.js': `const sampler = ${profiler}.startSampling();
        const { threadId, Worker } = require('node:worker_threads');
        sampler.stop().save(threadId + '.prof');
        if (threadId === 0) new Worker(__filename);`,
    });
    await succeeded(runNode(['app.js'], { cwd }));
    for (const id of [0, 1])
      expect(readFileSync(join(cwd, `${id}.prof`), 'latin1')).toContain(`"threadId":${id}`);
  });

  test('notes which file is stderr, for later warnings and later workers', async () => {
    const cwd = tempFolder({
      'app.js': `const fs = require('node:fs');
        const { isMainThread, Worker } = require('node:worker_threads');
        if (isMainThread) {
          ${profiler}.startSampling();
          fs.closeSync(2);
          while (fs.openSync('own', 'a') < 2);
          new Worker(__filename, { env: { PROFILER_ENGINE: 'inspector' } });
          process.env.PROFILER_ENGINE = 'none-such';
        }
        ${profiler}.startSampling().stop();`,
    });
    await succeeded(runNode(['app.js'], { cwd }));
    expect(readFileSync(join(cwd, 'own'), 'utf8')).toBe('');
  });

  test.each([
    ['stays out of a file that has replaced stderr', true],
    ['reaches a stderr that is unchanged', false],
  ])("may precede worker_threads: a worker's warning then %s", async (_, replaces) => {
    const cwd = tempFolder({
      'app.js': `const fs = require('node:fs');
        ${profiler}.startSampling();
        if (${replaces}) {
          fs.closeSync(2);
          while (fs.openSync('own', 'a') < 2);
        }
        new (require('node:worker_threads').Worker)('./worker.js', { env: { PROFILER_ENGINE: 'none-such' } });`,
      'worker.js': `${profiler}.startSampling().stop();`,
      own: '',
    });
    const { stderr } = await succeeded(runNode(['app.js'], { cwd }));
    expect(readFileSync(join(cwd, 'own'), 'utf8')).toBe('');
    expect(stderr.includes('none-such')).toBe(!replaces);
  });
});

test('a worker can warn when no thread has loaded the addon', async () => {
  const cwd = tempFolder({
    'app.js': `new (require('node:worker_threads').Worker)('./worker.js', { env: { PROFILER_ENGINE: 'none-such' } });`,
    'worker.js': `${profiler}.startSampling().stop();`,
  });
  expect((await succeeded(runNode(['app.js'], { cwd }))).stderr).toContain('none-such');
});
