import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Kept } from '../../src/profile/calls';
import type { ProfileData } from '../../src/profile/model';
import { runCli, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath, platformHasAddon } from '../support/paths';
import { runCliUnreported, runRegistered } from '../support/reports';
import {
  countsIn,
  load,
  nameOfCall,
  ownersOf,
  PRELUDE,
  programPath,
  runProgram,
  sampled,
  trackedIn,
  waitsOf,
} from './support';

function captured(data: ProfileData): string[] {
  const tracked = trackedIn(data);
  return [...tracked.calls.kept].flatMap((kept, call) =>
    kept & Kept.captured ? nameOfCall(tracked, call) : [],
  );
}

// Under load any call may be slow, so the calls that must not be captured have another name.
const calls = `
  const other = track('other', function before() { spin(20); });
  // More than the lead-in that a capture keeps.
  const fill = () => spin(600);
  const inner = track('inner', function detour() { spin(30); });
  const slow = track('GET /orders/:id', async () => { await sleep(10); inner(); });`;

describe.runIf(platformHasAddon)('a conditional capture', () => {
  test('keeps the samples, children and waits of the call, and then stops', async () => {
    const { folder } = await runProgram(`${calls}
      const sampler = startSampling({ until: 'GET /orders/:id>20ms' });
      other(); fill(); slow();
      const profile = await sampler.done;
      other(); await slow();
      assert.equal(sampler.stop(), profile);
      profile.save('out.prof');`);
    const data = load(folder);
    expect(data.streams).toMatchObject([
      { until: 'GET /orders/:id>20ms', rate: 5000, ended: true, notices: [] },
    ]);
    expect([captured(data), ownersOf(data, 'detour'), ownersOf(data, 'before')]).toEqual([
      ['GET /orders/:id'],
      ['inner'],
      [],
    ]);
    expect(ownersOf(data, 'fill')).toEqual(['none']);
    expect(countsIn(data.streams[0])).toEqual({ other: 1, inner: 1, 'GET /orders/:id': 1 });
    expect([...waitsOf(data, 'GET /orders/:id').keys()]).toContain('await sleep(10)');
    expect(data.notices).toEqual([]);
  });

  test('goes on for more, counts no sample twice, and leaves another sampler whole', async () => {
    const { data, folder } = await sampled(`${calls}
      const conditional = startSampling({ until: 'GET /orders/:id=20ms..100s', captures: 3, rate: 2000 });
      other(); fill(); await Promise.all([slow(), slow()]); await slow(); await slow();
      (await conditional.done).save('until.prof');`);
    const conditional = load(folder, 'until.prof');
    expect(captured(conditional)).toHaveLength(3);
    const { timeMicros, state, kind } = conditional.streams[0].samples;
    const rows = [...timeMicros].map((time, row) => `${time} ${state[row]} ${kind[row]}`);
    // Two instants seldom share a microsecond. A window written twice would repeat a third of the rows.
    expect(new Set(rows).size).toBeGreaterThan(0.9 * rows.length);
    expect([...timeMicros]).toEqual([...timeMicros.toSorted()]);
    expect([ownersOf(conditional, 'before'), ownersOf(data, 'before')]).toEqual([[], ['other']]);
    expect(countsIn(data.streams[0])['GET /orders/:id']).toBe(4);
  });

  test('writes nothing while it waits, even as stacks keep changing', async () => {
    const folder = tempFolder({
      'app.js': `${PRELUDE}
        const size = () => require('node:fs').statSync('out.prof').size;
        const left = (n) => down(n) + 1, right = (n) => down(n) + 2;
        function down(n) { return n === 0 ? (spin(0.05), 0) : (Math.random() < 0.5 ? left : right)(n - 1); }
        const step = track('step', () => down(300));
        (async () => {
          while (size() < 100) await sleep(20);
          const before = size();
          for (const end = cpuMs() + 1000; cpuMs() < end; ) step();
          await sleep(300);
          assert.equal(size(), before);
          track('last', function last() { spin(20); })();
        })();`,
    });
    const env = { PROFILER_UNTIL: 'last>1ms' };
    const { stderr } = await succeeded(runRegistered(folder, ['app.js'], { env }));
    expect(stderr).toMatch(/Captured a call of "last" that took [\d.]+ ms/);
    const data = load(folder);
    expect(ownersOf(data, 'last')).toEqual(['last']);
    // The lead-in alone, of the 10,000 or so samples that were taken.
    const start = trackedIn(data).calls.startMicros.at(-1)!;
    const { timeMicros, stack } = data.streams[0].samples;
    expect(timeMicros.filter((time, row) => time < start && stack[row] >= 0).length).toBeLessThan(310);
  });

  test('clocks a call whose name is settled only at its end, however many came before', async () => {
    const { data } = await sampled(
      `const { beginCall } = require(${JSON.stringify(join(dirname(indexPath), 'tracking/track.js'))});
      for (let i = 0; i < 50000; i++) beginCall('http').end('GET /other');
      const call = beginCall('http');
      await call.run(async function route() { await sleep(5); spin(20); });
      call.end('GET /slow');`,
      {},
      `{ until: 'GET /slow>1ms' }`,
    );
    expect([captured(data), ownersOf(data, 'route')]).toEqual([['GET /slow'], ['GET /slow']]);
    expect([...waitsOf(data, 'GET /slow').keys()]).toContainEqual(expect.stringMatching(/await sleep\(5\)$/));
  });

  test('takes "http" for every request, and the service runs on', async () => {
    const folder = tempFolder();
    const flags = ['-o', 'out.prof', '--track', 'http', '--until', 'http>35ms', '--captures', '1000'];
    const { stdout } = await succeeded(
      runCliUnreported(['run', ...flags, programPath('detour-service.cjs')], { cwd: folder }),
    );
    expect(stdout).toBe('served 400\n');
    const data = load(folder);
    expect(new Set(captured(data))).toEqual(new Set(['GET /orders/:id']));
    expect(ownersOf(data, 'rebuildIndex')).toEqual(['GET /orders/:id']);
  });
});

test.each([
  ['a condition never met', 'other>100s', /"other>100s".* "other" \([\d.]+ ms\)/, 'other();'],
  ['a name never seen', 'typo>1ms', /"typo>1ms".*names seen.* "other"/, 'other();'],
  ['nothing tracked', '>1ms', /No tracked call ended at all/, ''],
])('%s is reported', async (_, until, message, body) => {
  const folder = tempFolder({ 'app.js': `${PRELUDE} ${calls} ${body}` });
  const { stderr } = await succeeded(
    runCli(['run', '-o', 'out.prof', '--until', until, 'app.js'], { cwd: folder }),
  );
  expect(stderr.replace(/\s+/g, ' ')).toMatch(message);
  expect(load(folder).notices).toMatchObject([{ code: 'until-unmet' }]);
});

test('with a fallback engine, the call is caught and the profile says that it has no samples', async () => {
  const env = { PROFILER_ENGINE: 'inspector' };
  const { data } = await sampled(`${calls} slow(); await sampler.done`, { env }, `{ until: 'inner>1ms' }`);
  expect([captured(data), data.streams[0].samples.kind.length]).toEqual([['inner'], 0]);
  expect(data.streams[0].notices).toEqual([expect.stringContaining('no samples')]);
});

test('after the last capture, promises are no longer hooked', async () => {
  const { stdout } = await runProgram(`
    const sampler = startSampling({ until: 'slow>1ms' });
    track('slow', async () => { await sleep(5); })();
    await Promise.all([sampler.done, sleep(20)]);
    await sleep(1);
    console.log(Object.getOwnPropertySymbols(Promise.resolve()).length);
  `);
  expect(stdout).toBe('0\n');
});
