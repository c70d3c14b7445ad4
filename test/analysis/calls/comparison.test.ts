import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compareCalls } from '../../../src/analysis/calls/comparison';
import { callsOf } from '../../../src/analysis/calls/summary';
import { findingsOf } from '../../../src/analysis/findings/findings';
import { SiteTable } from '../../../src/analysis/shares/call-sites';
import { select } from '../../../src/analysis/shares/selection';
import { noticesOf } from '../../../src/analysis/views/notices';
import { overviewOf } from '../../../src/analysis/views/overview';
import { NONE } from '../../../src/profile/model';
import { ThreadState, type Usage, USAGE_FIELDS } from '../../../src/profile/records';
import { clopperPearson } from '../../../src/stats/share';
import { draw } from '../../support/drawn';
import { drawCalls, type ScriptedCall, serviceScript, type Step } from '../../support/drawn-calls';

const at = (place: { function: string; line: number } | null) => place && `${place.function}:${place.line}`;
const service = drawCalls(serviceScript());

/** Calls of one name, 200 ms apart. */
function apart(...kinds: [count: number, ...steps: Step[]][]): ScriptedCall[] {
  return kinds
    .flatMap(([count, ...steps]) => Array<Step[]>(count).fill(steps))
    .map((steps, index) => ({ name: 'f', at: 200 * index, steps }));
}

describe('slow calls beside typical ones', () => {
  test('lead with the call at which they leave the usual path', () => {
    const { chosen, typical, sites } = compareCalls(service, {
      call: ['GET /orders/:id'],
      duration: '20ms..',
    });
    expect(chosen).toMatchObject({ calls: 4, sampledCalls: 4, samples: 164, meanMs: 41 });
    expect(typical).toMatchObject({ duration: '..20ms', calls: 380, samples: 380 });
    expect(sites.map(at)).toEqual(['order:4']);
    expect(sites[0]).toMatchObject({
      chosen: { hits: 160, msPerCall: 40, interval: clopperPearson(160, 164) },
      typical: { hits: 0, interval: clopperPearson(0, 380) },
      differs: true,
    });
  });

  test('name the site that takes longer, though its share is the same', () => {
    const script = apart(
      [40, ['run', 'f:1 > parse:2', 4], ['run', 'f:3 > log:4', 1]],
      [3, ['run', 'f:1 > parse:2', 80], ['run', 'f:3 > log:4', 20]],
    );
    const [first] = compareCalls(drawCalls(script), { duration: '50ms..' }).sites;
    expect(at(first)).toBe('f:1');
    expect(first).toMatchObject({ differs: false, chosen: { msPerCall: 80 }, typical: { msPerCall: 4 } });
  });

  test('put what is added before what is large', () => {
    const script = apart(
      [9, ['run', 'f:1 > usual:2', 50]],
      [3, ['run', 'f:1 > usual:2', 50], ['run', 'f:3 > extra:4', 15]],
    );
    expect(compareCalls(drawCalls(script), { duration: '60ms..' }).sites.map(at)).toEqual(['f:3', 'f:1']);
  });

  test('take the side of the range that has more calls as typical', () => {
    const data = drawCalls(apart([2, ['run', 'f:1', 1]], [1, ['run', 'f:2', 10]], [5, ['run', 'f:3', 30]]));
    expect(compareCalls(data, { duration: '5ms..10ms' }).typical).toMatchObject({
      duration: '10ms..',
      calls: 5,
      samples: 150,
    });
    expect(compareCalls(data, { duration: '..1s' }).typical).toBeNull();
  });

  test('count no call twice where a call lies on the cut-off', () => {
    const { chosen, typical } = compareCalls(
      drawCalls(apart([5, ['run', 'f:1', 1]], [2, ['run', 'f:2', 10]])),
      { duration: '10ms..' },
    );
    expect([chosen.calls, typical?.calls, typical?.meanMs]).toEqual([2, 5, 1]);
  });

  test('know no count under a range of time', () => {
    const { chosen } = compareCalls(service, { duration: '20ms..', to: 1 });
    expect(chosen).toMatchObject({
      calls: null,
      meanMs: null,
      sampledCalls: 4,
      waiting: { clockedCalls: 4 },
    });
  });

  test('warn of a cut-off under 20 times the cost of a sample', () => {
    const nothing = Object.fromEntries(USAGE_FIELDS.map((field) => [field, 0])) as unknown as Usage;
    const data = drawCalls(serviceScript(5), {
      usage: { ...nothing, timeMicros: 1e6, handlerMicros: 1500, signals: 100 },
    });
    const codes = (duration: string) => compareCalls(data, { duration }).notices.map(({ code }) => code);
    expect(['299us..', '..299us', '301us..'].map(codes)).toEqual([['short-cut-off'], ['short-cut-off'], []]);
  });

  test('are refused where nothing was tracked', () => {
    expect(() => select(draw('main:1 x5'), { duration: '1ms..' })).toThrow('The profile has no tracked call');
  });
});

describe('waiting', () => {
  test('goes to the deepest `await` of the program, under its callers', () => {
    const { waiting } = callsOf(service, { call: ['GET /health'] }).names[0];
    expect(waiting).toMatchObject({ clockedCalls: 20, totalMs: 216, runningMs: 20, waitingMs: 196 });
    expect(waiting?.awaits.map(({ site, callers, ms }) => [at(site), callers.map(at), ms])).toEqual([
      ['ping:7', ['health:3'], 196],
    ]);
    const hidden = compareCalls(service, { call: ['GET /health'], hide: ['ping'] }).chosen.waiting;
    expect(at(hidden!.awaits[0].site)).toBe('health:3');
  });

  test('counts a call that was picked at random for all that it stands for', () => {
    const [a, b, c] = apart(
      [1, ['wait', 'await f:1', 10]],
      [1, ['wait', null, 30]],
      [1, ['wait', 'await f:2', 99]],
    );
    const { waiting } = callsOf(drawCalls([{ ...a, weight: 9 }, b, { ...c, weight: 0 }])).names[0];
    expect(waiting).toMatchObject({ clockedCalls: 2, calls: 10 });
    expect(waiting?.awaits.map(({ site, fraction }) => [at(site), fraction])).toEqual([
      ['f:1', 0.75],
      [null, 0.25],
    ]);
  });

  test('of a call inside another is not counted twice', () => {
    const steps: Step[] = [['wait', 'await f:1', 10]];
    const data = drawCalls([
      { name: 'f', at: 0, steps },
      { name: 'f', at: 0, steps, parent: 0 },
    ]);
    expect(callsOf(data).names[0].waiting?.waitingMs).toBe(10);
  });

  test('behind other work is held up, and is not blamed', () => {
    const { onlyWaited, sites, chosen } = compareCalls(service, {
      call: ['GET /health'],
      duration: '20ms..',
    });
    expect([onlyWaited, sites]).toEqual([true, []]);
    expect(chosen.waiting).toMatchObject({
      mostly: { running: 0, waiting: 0, heldUp: 4 },
      heldUp: { ms: 164, samples: 164, calls: [{ name: 'GET /orders/:id', fraction: 1 }] },
    });
    expect(chosen.waiting?.heldUp?.sites.map(at)).toEqual(['order:4']);
  });

  test('is not held up by work after which the thread was idle', () => {
    const data = drawCalls([
      { name: 'f', at: 0, steps: [['wait', 'await f:1', 100]] },
      { name: null, at: 0, steps: [['run', 'early:1', 80]] },
      { name: null, at: 90, steps: [['run', 'late:1', 10]] },
    ]);
    const { waiting } = callsOf(data).names[0];
    expect(waiting).toMatchObject({ mostly: { waiting: 1 }, heldUp: { ms: 10, calls: [{ name: null }] } });
    expect(waiting?.heldUp?.sites.map(at)).toEqual(['late:1']);
  });

  test('on a thread that is never idle is not held up while later calls at the same `await` go on', () => {
    const query = (at: number, ms: number, site = 'await f:1'): ScriptedCall => ({
      name: 'f',
      at,
      steps: [['wait', site, ms]],
    });
    const heldMs = (...others: ScriptedCall[]) => {
      const data = drawCalls([
        { name: null, at: 0, steps: [['run', 'busy:1', 100]] },
        query(0, 100),
        ...others,
      ]);
      return compareCalls(data, { duration: '90ms..' }).chosen.waiting?.heldUp?.ms;
    };
    expect([heldMs(), heldMs(query(40, 3), query(92, 3)), heldMs(query(92, 3, 'await g:1'))]).toEqual([
      100, 8, 100,
    ]);
  });

  test('is not blamed for a call that the system descheduled', () => {
    const data = drawCalls(apart([9, ['run', 'f:1', 1], ['wait', 'await f:2', 90]], [1, ['run', 'f:3', 90]]));
    expect(compareCalls(data, { call: ['f'] })).toMatchObject({ mostlyWaited: true, sites: [{ line: 3 }] });
    data.streams[0].samples.state.fill(ThreadState.waitingForCpu, 1800);
    expect(compareCalls(data, { call: ['f'] })).toMatchObject({ onlyWaited: true, sites: [] });
  });

  test('does not hide a call that ran long on a crowded machine', () => {
    const data = drawCalls(apart([20, ['wait', 'await f:2', 150]], [1, ['run', 'f:3', 150]]));
    data.streams[0].samples.state.fill(ThreadState.waitingForCpu, 4020);
    expect(compareCalls(data, { call: ['f'] }).sites.map(at)).toEqual(['f:3']);
  });

  test('does not hide a call that ran long but lost the lot', () => {
    const script = serviceScript(5).map((call) => ({
      ...call,
      weight: call.name === 'GET /health' ? 50 : 0,
    }));
    expect(at(compareCalls(drawCalls(script), { duration: '20ms..' }).sites[0])).toBe('order:4');
  });
});

describe('a conditional capture', () => {
  const script = serviceScript(5).slice(-2);
  const capturing = (name: string) =>
    drawCalls(
      script.map((call) => ({ ...call, captured: call.name === name })),
      { until: `${name}>20ms` },
    );

  test('counts only the samples of the captured call, and passes over the callers of the tracked function', () => {
    const data = capturing('GET /orders/:id');
    const trackedFunctions = [data.functions.findIndex(({ name }) => name === 'order')];
    const { chosen, typical, sites, until } = compareCalls({ ...data, trackedFunctions }, {});
    expect([chosen.calls, chosen.samples, typical, until]).toEqual([1, 41, null, ['GET /orders/:id>20ms']]);
    expect(sites.map(at)).toEqual(['order:4']);
    const selection = select(data, {});
    expect(noticesOf(overviewOf(selection), selection).map(({ code }) => code)).toContain('first-call');
    expect(select(data, { call: ['GET /health'] }).tally.samples).toBe(0);
  });

  test('passes over the callers of a function that a target names', () => {
    const { file } = service.functions.filter(({ name }) => name === 'order')[0];
    const name = `dist/${file}:Shop.order`;
    const calls = script.filter((call) => call.name === 'GET /orders/:id');
    const leadingIn = (name: string) => {
      const data = drawCalls(
        calls.map((call) => ({ ...call, name, captured: true })),
        { until: '>20ms' },
      );
      return compareCalls(data, {}).sites.map(at);
    };
    expect(leadingIn(name)).toEqual(['order:4']);
    expect(leadingIn('other.js:order')).not.toEqual(['order:4']);
  });

  test('is told by where it left the path of the work before it', () => {
    const calls = serviceScript(5).slice(-21);
    const data = drawCalls(
      calls.map((call, index) => ({ ...call, captured: index === 20 })),
      { until: '>20ms' },
    );
    expect(compareCalls(data, {}).sites.map(at)).toEqual(['order:4']);
  });

  test('is left out beside a whole capture, unless calls are chosen', () => {
    const { streams } = drawCalls(
      serviceScript().map((call) => ({ ...call, captured: call.at === 451 })),
      { until: '>20ms', id: 'b' },
    );
    const both = { ...service, streams: [...service.streams, ...streams] };
    expect(select(both, {}).tally.samples).toBe(select(service, {}).tally.samples);
    expect(select(both, {}).data.notices).toMatchObject([{ code: 'conditional-left-out' }]);
    expect(compareCalls(both, { duration: '20ms..' }).chosen).toMatchObject({ calls: 9, samples: 168 + 41 });
  });

  test('uses the other samples to say what held it up', () => {
    const { chosen, onlyWaited } = compareCalls(capturing('GET /health'), {});
    expect([chosen.samples, onlyWaited, chosen.waiting?.heldUp?.ms]).toEqual([1, true, 41]);
  });
});

describe('against a walk over every sample', () => {
  const step = fc.tuple(
    fc.constantFrom('run' as const, 'wait' as const),
    fc.constantFrom('a:1', 'a:1 > b:2', 'c:3'),
    fc.integer({ min: 1, max: 9 }),
  );
  const call = fc.record({
    name: fc.constantFrom('x', 'y'),
    gap: fc.nat(8),
    steps: fc.array(step, { minLength: 1, maxLength: 3 }),
    back: fc.nat(3),
  });
  const scripts = fc.array(call, { minLength: 1, maxLength: 12 }).map((calls) => {
    let now = 0;
    return calls.map(({ name, gap, steps, back }, index): ScriptedCall => ({
      name,
      at: (now += gap),
      steps,
      parent: back > 0 && back <= index ? index - back : undefined,
    }));
  });

  test('the filter keeps the samples of matching calls, and of calls inside them while they last', () => {
    fc.assert(
      fc.property(scripts, fc.nat(15), (script, least) => {
        const data = drawCalls(script);
        const { samples, tracked } = data.streams[0];
        const { calls, callOfSample } = tracked!;
        const isKept = (own: number, row: number) => {
          for (let one = own; one !== NONE; one = calls.parent[one]) {
            const matches = script[one].name === 'x' && calls.durationMicros[one] >= 1000 * least;
            if (matches && samples.timeMicros[row] <= calls.endMicros[one]) return true;
          }
          return false;
        };
        expect(select(data, { call: ['x'], duration: `${least}ms..` }).tally.samples).toBe(
          callOfSample.filter(isKept).length,
        );
      }),
      { seed: 8, numRuns: 200 },
    );
  });

  test('waits add up to the waiting, and the time held up is the busy end of each, where none is overtaken', () => {
    fc.assert(
      fc.property(scripts, (nested) => {
        const data = drawCalls(
          nested.map((one, index) => ({
            ...one,
            name: 'x',
            parent: undefined,
            steps: one.steps.map((step): Step =>
              step[0] === 'wait' ? ['wait', `await w:${index + 1}`, step[2]] : step,
            ),
          })),
        );
        const { samples, tracked } = data.streams[0];
        let heldMs = 0;
        tracked!.waits.startMicros.forEach((start, wait) => {
          const end = (start + tracked!.waits.durationMicros[wait]) / 1000;
          for (let ms = end - 1; ms >= start / 1000 && samples.stack[ms] !== NONE; ms--) heldMs++;
        });
        const { totalMs, waiting } = callsOf(data).names[0];
        const { runningMs, awaits, heldUp } = waiting!;
        expect(awaits.reduce((sum, { ms }) => sum + ms, runningMs)).toBe(totalMs);
        expect(heldUp?.ms).toBe(heldMs);
        expect(heldUp?.interval[0]).toBeLessThanOrEqual(heldUp!.fraction);
        expect(heldUp?.interval[1]).toBeGreaterThanOrEqual(heldUp!.fraction);
      }),
      { seed: 9, numRuns: 150 },
    );
  });
});

describe('the hint of what to track', () => {
  const hints = (drawing: string, data = draw(drawing)) =>
    findingsOf(new SiteTable(select(data, {}))).remarks.flatMap(({ code, message }) =>
      code === 'track' ? message : [],
    );

  test('names a function whose time comes in stalls', () => {
    expect(hints('tick:1 > flush:2 x40\n- x200 idle\n'.repeat(3))).toEqual([
      expect.stringContaining('--track tick.js:tick.'),
    ]);
  });

  test('is --track http for a server', () => {
    expect(hints('parserOnIncoming:1@node:_http_server > route:2 x100')).toEqual([
      expect.stringContaining('--track http'),
    ]);
  });

  test('is not given for even work, for phases, or where calls are tracked', () => {
    expect(hints('tick:1 > flush:2 x4\n- x20 idle\n'.repeat(30))).toEqual([]);
    expect(hints('main:1 > load:2 x300\nmain:3 > save:4 x300\nmain:5 > log:6 x300')).toEqual([]);
    expect(hints('', service)).toEqual([]);
  });
});
