import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import { imported, seen } from '../formats/exchange';
import { totalBytes } from '../formats/heap-exchange';
import { runNode, succeeded } from '../support/children';
import { fileOf, read } from '../support/drawn';
import { drawMemory } from '../support/drawn-memory';
import { engines } from '../support/engines';
import { tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';
import { runRegistered } from '../support/reports';
import { messagesIn } from '../support/workloads';

/** Each call keeps 20 MB, which gets about 80 samples. It reads outside 6 to 40 MB less than once in a billion runs. */
const PROGRAM = `const { startSampling } = require(${JSON.stringify(indexPath)});
globalThis.kept = [];
globalThis.keep = function keep(list = kept) { for (let i = 0; i < 500; i++) list.push(new Array(5000).fill(i)); };
const session = new (require('node:inspector').Session)();
session.connect();
function ask(method) {
  let answer;
  session.post('HeapProfiler.' + method, (error, result) => (answer = error ? 'failed' : result));
  return answer;
}
`;
const env = { PROFILER_ENGINE: 'inspector' };
const keptOnce = expect.toSatisfy((bytes: number) => bytes > 6e6 && bytes < 40e6);

async function runProgram(text: string, engine = 'inspector') {
  const cwd = tempFolder({ 'app.js': PROGRAM + text });
  const result = await succeeded(runNode(['app.js'], { cwd, env: { PROFILER_ENGINE: engine } }));
  return { ...result, load: (name = 'out.prof') => loadProfileData([join(cwd, name)]) };
}

describe('a fallback engine with memory', () => {
  test('that was killed has its last reading, and says when that was', () => {
    const writer = drawMemory({
      allocations: [{ stack: 'keep:1', size: 5000, objects: 0 }],
      collections: [{ endedMicros: 2e6 }],
      description: { engine: 'inspector', metrics: ['time', 'retained'] },
      endMicros: null,
    });
    const { notices, sites } = seen(read(fileOf(writer)), { metric: 'retained' });
    expect(sites[0].bytes).toBe(5000);
    expect(notices).toMatch(/last reading, 2(\.0)? s after its start/);
    expect(notices).not.toContain('garbage');
  });

  // v8-profiler-next does not compile on Node 26.
  test.each(engines.filter((engine) => engine !== 'native'))(
    '%s counts what is retained, refuses the rest, and frees the sampler',
    async (engine) => {
      const { stdout, load } = await runProgram(
        `const sampler = startSampling({ memory: true });
        globalThis.dropped = [];
        for (let round = 0; round < 3; round++) keep(dropped);
        sampler.snapshot();
        dropped = null;
        keep();
        sampler.stop().save('out.prof');
        console.log(ask('getSamplingProfile'));`,
        engine,
      );
      const data = load();
      const { sites, approximate } = seen(data, { metric: 'retained' });
      expect([stdout, approximate, data.streams[0].engine]).toEqual(['failed\n', true, engine]);
      expect(sites.find((site) => site.function === 'keep')).toMatchObject({ line: 3, bytes: keptOnce });
      expect(() => seen(data, { metric: 'allocated' })).toThrow('Use --metric retained');
    },
  );

  test('leaves the sampler to --heap-prof, and samples time', async () => {
    const folder = tempFolder({ 'app.js': `${PROGRAM}keep(); keep();` });
    const { output, stderr } = await runRegistered(
      folder,
      ['--heap-prof', '--heap-prof-name=heap', 'app.js'],
      {
        env: { ...env, PROFILER_MEMORY: '1' },
      },
    );
    const reason = "Allocations are not sampled: another tool is using V8's one heap sampler.";
    expect(messagesIn(stderr)).toContain(`profiler: ${reason}`);
    const data = loadProfileData([output]);
    expect(seen(data).notices).toContain(reason);
    expect(() => seen(data, { metric: 'retained' })).toThrow(reason);
    expect(totalBytes(imported(readFileSync(join(folder, 'heap'))))).toBeGreaterThan(10e6);
  });

  test('neither reads nor stops a sampler that another tool has started since', async () => {
    const { stdout, load } = await runProgram(`const sampler = startSampling({ memory: true });
      ask('stopSampling');
      ask('startSampling');
      keep();
      sampler.stop().save('out.prof');
      console.log(ask('stopSampling').profile.samples.length > 0);`);
    expect(stdout).toBe('true\n');
    expect(seen(load()).notices).toContain("another tool stopped V8's one heap sampler");
    expect(() => seen(load(), { metric: 'retained' })).toThrow('before it had read any allocation');
  });

  test("works in workers that end or are terminated, and leaves the sampler to the program's exit handler", async () => {
    const folder = tempFolder({
      'worker.js': `${PROGRAM}keep(); require('node:worker_threads').parentPort.postMessage(1); setTimeout(() => {}, +process.argv[2]);`,
      'app.js': `${PROGRAM}const { Worker } = require('node:worker_threads');
        ask('startSampling');
        process.on('exit', () => console.log(typeof ask('getSamplingProfile').profile));
        new Worker('./worker.js', { argv: [0] });
        const doomed = new Worker('./worker.js', { argv: [1e6] }).on('message', () => doomed.terminate());`,
    });
    const { output, stdout } = await runRegistered(folder, ['app.js'], {
      env: { ...env, PROFILER_MEMORY: '1' },
    });
    const { sites } = seen(loadProfileData([output]), { metric: 'retained', thread: [1] });
    expect(stdout).toBe('object\n');
    expect(sites.find((site) => site.function === 'keep')?.bytes).toEqual(keptOnce);
  });
});
