import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import {
  alive,
  expectBytes,
  FLAGS_LINE,
  KNOWN_BYTES,
  readAllocations,
  TAG_OF_FLAGS,
  under,
} from '../capture/allocations';
import { succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon, registerPath } from '../support/paths';
import { runCliUnreported } from '../support/reports';
import { attachAtLength, startTarget } from './support';

function standBy(source: string, env: NodeJS.ProcessEnv = {}) {
  const folder = tempFolder({
    'app.js': `const { keep, discard } = require(${JSON.stringify(KNOWN_BYTES)});${source}`,
  });
  return startTarget(process.execPath, ['--require', registerPath, join(folder, 'app.js')], {
    env: { PROFILER_MODE: 'standby', ...env },
  });
}

describe.runIf(platformHasAddon)('profiler attach --memory', () => {
  test('samples each thread from then on, and says that it changes flags', async () => {
    const target = await standBy(`
      const { Worker, isMainThread, parentPort } = require('node:worker_threads');
      keep(10e6);
      if (isMainThread) {
        const worker = new Worker(__filename).on('message', console.log);
        process.on('SIGUSR2', () => (keep(5e6), worker.postMessage('go')));
      } else {
        parentPort.on('message', () => (keep(5e6), parentPort.postMessage('kept'))).postMessage('ready');
      }`);
    const attach = await attachAtLength(target.pid, '--memory-every', '20KB');
    target.process.kill('SIGUSR2');
    await target.printed('kept');
    attach.process.kill('SIGINT');
    expect((await succeeded(attach.ended)).stderr).toContain(FLAGS_LINE);

    const kept = alive(under(readAllocations(attach.output), 'keep'));
    for (const isMain of [true, false]) {
      expectBytes(
        kept.filter(({ stream }) => (stream.threadId === 0) === isMain),
        5e6,
        20_000,
      );
    }
  });

  test('gets a full collection from a stuck process that would make none', async () => {
    const { pid } = await standBy(`console.log('ready');
      for (const cell = new Int32Array(new SharedArrayBuffer(4)); ; Atomics.wait(cell, 0, 0, 1)) discard(2e5);`);
    const output = join(tempFolder(), 'out.prof');
    // The request comes after a second. On a crowded machine, marking may outlast a short capture.
    for (let seconds = 1.5; ; seconds *= 2) {
      await succeeded(runCliUnreported(['attach', pid, '--memory', '--for', `${seconds}s`, '-o', output]));
      const [{ collections = [] }] = loadProfileData([output]).streams;
      if (collections.length === 0 && seconds < 6) continue;
      expect(collections.length).toBeGreaterThan(0);
      break;
    }
    expect(under(readAllocations(output), 'discard').length).toBeGreaterThan(0);
  });

  test("without it, V8's flags stay as they are, whatever the process's variables say", async () => {
    const target = await standBy(
      `const tag = () => ${TAG_OF_FLAGS}, atFirst = tag();
      process.on('SIGUSR2', () => console.log('same:', tag() === atFirst));
      setInterval(() => {}, 1e6);
      console.log('ready');`,
      { PROFILER_MEMORY: '1' },
    );
    await attachAtLength(target.pid);
    target.process.kill('SIGUSR2');
    expect(await target.printed('same:')).toContain('same: true');
  });
});
