import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { callsOf } from '../../src/analysis/calls/summary';
import { loadProfileData } from '../../src/formats/load';
import type { EngineRecording } from '../../src/sampling/engine';
import type { Call } from '../../src/tracking/call';
import { NameTally } from '../../src/tracking/name-tally';
import { DirectCallWriter } from '../../src/tracking/call-writer';
import { runNode, succeeded } from '../support/children';
import { cliPath, indexPath, platformHasAddon, registerPath } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { countsIn, durationsOf, functionsOf, load, ownersOf, runProgram } from './support';

const START = `
  const continuous = require(${JSON.stringify(indexPath)}).startContinuous({ folder: 'parts', rotate: '1s', rate: 2000 });
  const parts = () => require('node:fs').readdirSync('parts').filter((name) => name.endsWith('.prof')).length;
`;

function eachAlone(folder: string) {
  const profiles = readdirSync(join(folder, 'parts'))
    .filter((name) => name.endsWith('.prof'))
    .map((name) => load(join(folder, 'parts'), name));
  return profiles.sort((a, b) => a.streams[0].part! - b.streams[0].part!);
}

test('a cut in the middle of a flush sends the calls to the next part, once and with their names', () => {
  const parts = [[], []] as Buffer[][];
  let part = 0;
  const stream = {
    part: () => part,
    elapsedMillis: () => 0,
    append(records: Uint8Array, wanted?: number) {
      if (parts[0].length > 0) part = 1;
      return wanted === part && parts[part].push(Buffer.from(records)) > 0;
    },
  } as EngineRecording;
  const writer = new DirectCallWriter({ stream });
  const name = new NameTally<Call>('checkout', 1, 0);
  const flush = (millis: number) => {
    name.add(millis);
    const batches = name.takeBatches().map((batch) => [name, batch] as const);
    return writer.take({ names: [name], batches, calls: [], ownFolders: [], notices: [] });
  };
  expect([flush(1), flush(2), flush(3)]).toEqual([false, true, false]);
  expect(parts.map((appended) => appended.map((records) => records.includes('checkout')))).toEqual([
    [true],
    [true, false],
  ]);
});

describe.skipIf(!platformHasAddon)('in a rotating recording', () => {
  test('each part opens alone, and each call is counted once', async () => {
    const { folder, stdout } = await runProgram(`${START}
      track('endless', () => new Promise(() => {}))();
      const step = track('step', () => {});
      const request = track('request', async function handle() { step(); await sleep(10); spin(2); step(); });
      let requests = 0;
      // Requests go on into a part for a while after its file appears.
      for (let more = 30; more > 0; requests++, more -= parts() >= 3) await request();
      await continuous.stop();
      console.log(requests);
    `);
    const parts = eachAlone(folder);
    const sum = (name: string) =>
      parts.reduce((all, { streams }) => all + (countsIn(streams[0])[name] ?? 0), 0);
    expect([sum('request'), sum('step')]).toEqual([Number(stdout), 2 * Number(stdout)]);
    const later = parts.slice(1).filter(({ streams }) => countsIn(streams[0]).request > 0);
    expect(new Set(later.map(({ streams }) => durationsOf(streams[0], 'endless').open))).toEqual(
      new Set([1]),
    );
    // Thirty requests draw 120 samples on average, and none less than once in 10^52 runs.
    expect(later.flatMap((part) => ownersOf(part, 'handle'))).toContain('request');

    const { names } = callsOf(loadProfileData([join(folder, 'parts')]), {});
    expect(names.find(({ name }) => name === 'request')).toMatchObject({ count: Number(stdout), open: 0 });
    expect(names.find(({ name }) => name === 'endless')).toMatchObject({ open: 1 });
  });

  test('a call keeps the site of each wait, whichever part it resumed in', async () => {
    const { folder } = await runProgram(`${START}
      const nextCut = () => new Promise((resolve) => {
        const [seen, timer] = [parts(), setInterval(() => parts() > Math.max(seen, 1) && resolve(clearInterval(timer)), 20)];
      });
      const job = track('job', async function job() {
        await sleep(20);
        await nextCut(1);
        await nextCut(2);
      });
      await job();
      await continuous.stop();
    `);
    const [{ waiting }] = callsOf(loadProfileData([join(folder, 'parts')]), {}).names;
    expect(waiting).toMatchObject({ clockedCalls: 1, calls: 1, unreadMs: 0 });
    expect(waiting!.awaits.map(({ site }) => site?.text)).toEqual(
      expect.arrayContaining(['await sleep(20)', 'await nextCut(1)', 'await nextCut(2)']),
    );
  });

  test('a diff counts the requests of all parts, also where its range cuts one', PORTABLE, async () => {
    const env = {
      PROFILER_MODE: 'continuous',
      PROFILER_OUTPUT: 'parts',
      PROFILER_ROTATE: '1s',
      PROFILER_TRACK: 'http',
    };
    const serve = (requests: number) =>
      runProgram(
        `
      const http = require('node:http');
      const server = http.createServer((request, response) => { spin(20); response.end(); });
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      const target = { host: '127.0.0.1', port: server.address().port, agent: false };
      for (let sent = 0; sent < ${requests}; sent++)
        await new Promise((resolve) => http.get(target, (response) => response.resume().on('end', resolve)));
      await new Promise((resolve) => server.close(resolve));
    `,
        { env, flags: ['-r', registerPath] },
      );
    const sides = [await serve(20), await serve(60)].map(({ folder }) => join(folder, 'parts'));
    for (const flags of [[], ['--from', '0.001']]) {
      const { stdout } = await succeeded(runNode([cliPath, 'diff', ...sides, '--json', ...flags]));
      expect(JSON.parse(stdout)).toMatchObject({
        unit: 'unit',
        counted: 'request',
        before: { units: 20 },
        after: { units: 60 },
      });
    }
  });

  test('a part in which the loop was stuck shows no frame of the wrapper', async () => {
    const { folder } = await runProgram(`${START}
      track('stuck', function stuck() {
        for (const last = parts() + 3; parts() < last; ) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
      })();
      await continuous.stop();
    `);
    const parts = eachAlone(folder);
    const names = new Set(
      parts.flatMap((part) =>
        [...part.streams[0].samples.stack].flatMap((stack) => functionsOf(part, stack)),
      ),
    );
    expect(
      parts.some((part) => !part.streams[0].tracked && part.functions.some(({ name }) => name === 'stuck')),
    ).toBe(true);
    expect([names.has('stuck'), names.has('trackedCall')]).toEqual([true, false]);
    expect(parts.flatMap(({ streams }) => countsIn(streams[0]).stuck || [])).toEqual([1]);
  });

  test('targets are tracked, and one that cannot be is named on stderr', async () => {
    const env = {
      PROFILER_MODE: 'continuous',
      PROFILER_OUTPUT: 'parts',
      PROFILER_TRACK: 'app.js:spin,app.js:spun',
    };
    const { folder, stderr } = await runProgram('spin(1); spin(1);', { env, flags: ['-r', registerPath] });
    expect(stderr).toMatch(/app\.js:spun is not tracked in process \d+: /);
    expect(callsOf(loadProfileData([join(folder, 'parts')]), {}).names).toMatchObject([{ count: 2 }]);
  });
});
