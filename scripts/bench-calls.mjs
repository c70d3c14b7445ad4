// Measures what tracking, labels and counting cost, on the Node that runs it. docs/tracking.md and labels.md give the method.
// Usage: npm run bench:calls -- [--rounds N] [--requests N] [--parts wrapper,labels,service,detours]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { estimate, showEstimate, shuffled, table } from './bench/numbers.mjs';
import { main, root } from './lib/project.mjs';

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '20' },
    requests: { type: 'string', default: '60000' },
    parts: { type: 'string', default: 'wrapper,labels,service,detours' },
  },
});
const rounds = Number(values.rounds);

function measure(args, env = {}) {
  const options = { cwd: root, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' };
  return JSON.parse(execFileSync(process.execPath, args, options));
}

/** Each round runs every mode once, in a new process and a new order. */
function interleave(modes) {
  return Array.from({ length: rounds }, () =>
    Object.fromEntries(shuffled(Object.entries(modes)).map(([name, run]) => [name, run()])),
  );
}

function verdict({ mean, margin }, limit) {
  if (limit === undefined) return '';
  return `${limit}: ${mean + margin <= limit ? 'holds' : mean - margin > limit ? 'misses' : 'within noise'}`;
}

function wrapper() {
  const modes = ['idle', 'sync', 'async'];
  const results = interleave(
    Object.fromEntries(modes.map((mode) => [mode, () => measure(['scripts/bench/calls-wrapper.cjs', mode])])),
  );
  const row = (title, costOf, limit) => {
    const cost = estimate(results.map(costOf));
    const inClockReads = estimate(
      results.map((one) => (2 * costOf(one)) / (one.sync.clocked - one.sync.bare)),
    );
    return [title, showEstimate(cost, ' ns'), showEstimate(inClockReads, ''), verdict(cost, limit)];
  };
  return table(
    ['Added to each call', 'CPU', 'In clock reads', 'At most'],
    [
      row('`track`, nothing sampling', ({ idle }) => idle.tracked - idle.bare),
      row('`track`, sync', ({ sync }) => sync.tracked - sync.bare),
      row('`track`, sync, beyond two clock reads', ({ sync }) => sync.tracked - sync.clocked, 50),
      row('`track`, async with one `await`', ({ async }) => async.tracked - async.bare),
    ],
  );
}

function labels() {
  const BARE = 'bare';
  const rows = {
    [BARE]: ['bare', 'sampled'],
    '`AsyncLocalStorage.run`': ['storage', 'sampled'],
    '`withLabels`': ['labels', 'sampled'],
    '`withLabels`, nothing sampling': ['labels'],
    '`track`': ['track', 'sampled'],
  };
  const columns = ['sync', 'async'].map((shape) => {
    const runs = Object.entries(rows).map(([title, [wrapper, ...sampled]]) => [
      title,
      () => measure(['scripts/bench/calls-labels.cjs', wrapper, shape, ...sampled]),
    ]);
    return interleave(Object.fromEntries(runs));
  });
  const added = (round, title) => round[title] - round[BARE];
  const cellsOf = (title) => [
    ...columns.map((results) => showEstimate(estimate(results.map((one) => added(one, title))), ' ns')),
    showEstimate(estimate(columns[1].map((one) => added(one, title) / added(one, '`track`'))), ''),
  ];
  return table(
    ['Added to each call', 'Sync', 'Async with one `await`', 'Async, over `track`'],
    Object.keys(rows)
      .filter((title) => title !== BARE)
      .map((title) => [title, ...cellsOf(title)]),
  );
}

function service(folder, hasDetours = false) {
  const load = hasDetours ? [Math.ceil(values.requests / 4), 'detours'] : [values.requests];
  const program = ['scripts/bench/calls-service.cjs', ...load];
  const sampled =
    (env, ...more) =>
    () =>
      measure(['-r', './dist/register.js', ...program, ...more], {
        PROFILER_OUTPUT: join(folder, 'out.prof'),
        ...env,
      });
  const TRACKED = '`--track http`, with waiting';
  const modes = { 'Not profiled': () => measure(program), [TRACKED]: sampled({ PROFILER_TRACK: 'http' }) };
  const furtherModes = {
    'Empty async hooks, not profiled': () => measure([...program, 'hooks']),
    Sampled: sampled({}),
    'Sampled, with labels': sampled({}, 'labels'),
    '`--until`, which clocks every request': sampled({ PROFILER_TRACK: 'http', PROFILER_UNTIL: 'http>100s' }),
    'While counting calls': sampled({ PROFILER_COUNTS: '1' }),
  };
  if (!hasDetours) Object.assign(modes, furtherModes);
  const results = interleave(modes);
  const rows = Object.keys(modes).map((name) => {
    const of = (figure) => estimate(results.map((round) => figure(round[name], round['Not profiled'])));
    const lost = of((one, plain) => 100 * (1 - one.perSecond / plain.perSecond));
    return [
      name,
      showEstimate(
        of((one) => one.cpuMicros),
        ' µs',
      ),
      showEstimate(
        of((one, plain) => 100 * (one.cpuMicros / plain.cpuMicros - 1)),
        '%',
      ),
      showEstimate(lost, '%'),
      verdict(lost, name === TRACKED ? 15 : undefined),
    ];
  });
  return table(
    [
      hasDetours ? 'Service with detours' : 'Bare service',
      'CPU a request',
      'CPU added',
      'Throughput lost',
      'At most',
    ],
    rows,
  );
}

const PARTS = { wrapper, labels, service, detours: (folder) => service(folder, true) };

await main(() => {
  if (!(rounds >= 2)) throw new Error('--rounds must be 2 or more');
  const parts = values.parts.split(',');
  const unknown = parts.find((part) => !Object.hasOwn(PARTS, part));
  if (unknown) throw new Error(`${unknown} is not a part: choose from ${Object.keys(PARTS).join(', ')}`);
  const folder = mkdtempSync(join(tmpdir(), 'profiler-bench-'));
  try {
    console.log(`## Node ${process.versions.node}`);
    for (const part of parts) console.log(`\n${PARTS[part](folder)}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
