import { describe, expect, test } from 'vitest';
import { Kept } from '../../src/profile/calls';
import type { ProfileData } from '../../src/profile/model';
import { succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';
import { durationsOf, load, programPath, rowsNamed, sampled, trackedIn, waitsOf } from './support';

const sum = (values: Iterable<number>) => [...values].reduce((total, value) => total + value, 0);
const waitAt = (waits: Map<string, number>, pattern: RegExp) =>
  sum([...waits].flatMap(([sites, millis]) => (pattern.test(sites) ? millis : [])));

function expectDisjointWaits(data: ProfileData): void {
  const { waits, calls } = trackedIn(data);
  const waited = new Float64Array(calls.name.length);
  waits.call.forEach((call, row) => {
    const free =
      waits.call[row - 1] === call
        ? waits.startMicros[row - 1] + waits.durationMicros[row - 1]
        : calls.startMicros[call];
    expect(waits.startMicros[row]).toBeGreaterThanOrEqual(free);
    waited[call] += waits.durationMicros[row];
  });
  expect(waited.every((micros, call) => !(micros > calls.durationMicros[call]))).toBe(true);
}

describe.runIf(platformHasAddon)('waits', () => {
  // All 800 requests are clocked, so nothing is left to chance. The program's clocks also hold what each request
  // ran during its awaits, and preemption falls on both alike.
  test("at a route's two awaits are those that it clocked itself, with 50 requests in flight", async () => {
    const folder = tempFolder();
    const env = { PROFILER_TRACK: 'http' };
    const { stdout } = await succeeded(
      runRegistered(folder, [...NO_EXIT_REPORT, programPath('waiting-service.cjs')], { env }),
    );
    const clocked = JSON.parse(stdout) as { orders: number; prices: number };
    const data = load(folder);
    const total = durationsOf(data.streams[0], 'GET /orders/:id').totalMicros / 1000;
    const waits = waitsOf(data, 'GET /orders/:id');
    const orders = waitAt(waits, /^await loadOrders\(\) > await get\(backend, '\/30'\)$/);
    const prices = waitAt(waits, /^await get\(backend, '\/10'\)$/);
    expect(Math.abs(orders - clocked.orders) / total).toBeLessThan(0.03);
    expect(Math.abs(prices - clocked.prices) / total).toBeLessThan(0.03);
    expectDisjointWaits(data);
  });

  // Gates, not timers, set the order of events. The profiler's own time is in no wait, and on a busy machine it can
  // outlast one sleep, so there are two.
  const gates = `
    const gate = () => { let open; return Object.assign(new Promise((resolve) => (open = resolve)), { open }); };
    const [a, b, c] = [gate(), gate(), gate()];
    async function viaA() { await a; } async function viaB() { await b; }
    async function openInTurn() { for (const one of [a, b, c]) { await sleep(3); await sleep(3); one.open(); } }`;
  test.each([
    [
      'Promise.all',
      'await Promise.all([viaA(), viaB()]);',
      ['await Promise.all([viaA(), viaB()]) > await b'],
    ],
    [
      'work started early',
      'const early = viaB(); await a; await early;',
      ['await a', 'await early > await b'],
    ],
    ['work that nothing awaits', 'viaB(); await a; await c;', ['await a', 'await c']],
    ['a chain of then', 'await a.then(() => b);', ['await a.then(() => b)']],
    [
      'a rejection',
      'try { await a.then(() => b).then(assert.fail); } catch {}',
      ['await a.then(() => b).then(assert.fail)'],
    ],
    ['a nested call', "await track('inner', viaA)();", ["await track('inner', viaA)() > await a"]],
    ['no await at all', 'return a;', ['']],
  ])('go to what the end depended on: %s', async (_, body, expected) => {
    const { data } = await sampled(
      `${gates} track('call', async () => { ${body} })(); await openInTurn(); await sleep(1);`,
    );
    const { waits } = trackedIn(data);
    // Preemption between two jobs makes a wait too, under the same awaits or fewer.
    const sites = [...waitsOf(data, 'call').keys()];
    expect(sites).toEqual(expect.arrayContaining(expected));
    expect(sites.filter((site) => !expected.some((whole) => whole.startsWith(site)))).toEqual([]);
    expect(sum(waits.durationMicros)).toBeGreaterThan(2000);
    expectDisjointWaits(data);
  });

  test('leave out the time that the call ran', async () => {
    const { data, stdout } = await sampled(`await track('call', async () => {
      await sleep(5); const start = performance.now(); spin(20); console.log(performance.now() - start); await sleep(5); })();`);
    const { calls, waits } = trackedIn(data);
    const ran = calls.endMicros[0] - calls.startMicros[0] - sum(waits.durationMicros);
    expect(ran).toBeGreaterThan(1000 * Number(stdout));
    expect(waits.call.length).toBeGreaterThanOrEqual(2);
  });
});

test('of many calls, a lot is clocked, whose weights add up to about all', async () => {
  const { data } = await sampled(`const call = track('call', async () => { await null; });
    for (let i = 0; i < 60000; i++) await call();`);
  const { kept, weight } = trackedIn(data).calls;
  const clocked = rowsNamed(trackedIn(data), 'call').filter((call) => kept[call] & Kept.clocked);
  expect(clocked.length).toBeLessThan(30_000);
  // test/tracking/clocked-call-picker.test.ts holds the weights to their exact mean. Here a factor of 3 is over 8 deviations.
  expect(sum(weight) / 60_000).toBeGreaterThan(1 / 3);
  expect(sum(weight) / 60_000).toBeLessThan(3);
});

test('a call that waits too often is left out, and the profile says so', async () => {
  const { data } = await sampled(`
    const pause = () => { for (const end = performance.now() + 0.02; performance.now() < end; ); };
    let next; const call = track('call', async () => { for (let i = 0; i < 20001; i++) await new Promise((go) => (next = go)); next = null; })();
    while (next) { pause(); next(); await null; }
    await call;`);
  expect(trackedIn(data).waits.call).toHaveLength(0);
  expect(data.streams[0].notices).toContainEqual(expect.stringContaining('over 20000 times'));
});
