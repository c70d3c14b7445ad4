// Every flag, variable and option that takes a duration must accept the same spellings.
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { runCli } from '../support/children';
import { tempFolder } from '../support/folders';
import { indexPath } from '../support/paths';

// Some of these load a module on first use, which only the built package can do.
const load = createRequire(indexPath);
const sampling = load('./sampling/options') as typeof import('../../src/sampling/options');
const limits = load('./sampling/time-limit') as typeof import('../../src/sampling/time-limit');
const ranges = load('./profile/duration-range') as typeof import('../../src/profile/duration-range');
const pushing = load('./modes/pushing/settings') as typeof import('../../src/modes/pushing/settings');
const plan = load('./modes/continuous/plan') as typeof import('../../src/modes/continuous/plan');
const modes = load('./modes/continuous/variables') as typeof import('../../src/modes/continuous/variables');
const bench = load('./bench/options') as typeof import('../../src/bench/options');
const times = load('./profile/typed-times') as typeof import('../../src/profile/typed-times');

/** Each is 54 seconds, which lies in the range of every setting. */
const SPELLINGS = [
  ...['54000000000ns', '54000000us', '54000000µs', '54000000 μs', '54000ms', '54s', '54 s', '54.s', ' 54S '],
  ...['.9m', '0.9 min', '.015h', '0.000625d'],
];

const url = 'http://localhost:4040';
const limitOf = (settings: { for?: string }) => limits.deadlineOf(settings.for)! - Date.now();
const shortestOf = ({ until }: { until?: string }) => ranges.parseCondition(until, '').lowMicros / 1000;
const periodOf = (env: NodeJS.ProcessEnv, rotate?: string) =>
  plan.prepareRotation(modes.continuousFromVariables(env, { rotate, output: tempFolder() })).everyMillis;
const benchmark = (options: object) => bench.benchmarkSettings(() => 0, options);

/** Each gives the milliseconds that the setting comes to. */
const SETTINGS: Record<string, (text: string) => number | undefined> = {
  for: (text) => limitOf(sampling.settingsFromOptions({ for: text })),
  '--for': (text) => limitOf(sampling.optionsFromFlags({ for: text })),
  PROFILER_FOR: (text) => limitOf(sampling.settingsFromVariables({ PROFILER_FOR: text })),
  until: (text) => shortestOf(sampling.settingsFromOptions({ until: `f>${text}` })),
  '--until': (text) => shortestOf(sampling.optionsFromFlags({ until: `f>${text}` })),
  PROFILER_UNTIL: (text) => shortestOf(sampling.settingsFromVariables({ PROFILER_UNTIL: `f>${text}` })),
  rotate: (text) =>
    plan.prepareRotation({ folder: tempFolder(), rotate: ['', text], maxDisk: ['', '1GB'], push: undefined })
      .everyMillis,
  '--rotate': (text) => periodOf({}, text),
  PROFILER_ROTATE: (text) => periodOf({ PROFILER_ROTATE: text }),
  'push.wait': (text) => pushing.pushFromOptions({ url, wait: text })?.waitMillis,
  PROFILER_PUSH_WAIT: (text) =>
    pushing.pushFromVariables({ PROFILER_PUSH_URL: url, PROFILER_PUSH_WAIT: text })?.waitMillis,
  warmupMs: (text) => benchmark({ warmupMs: text }).warmupMs,
  timeLimitMs: (text) => benchmark({ timeLimitMs: text }).timeLimitMs,
  'duration and --duration': (text) => ranges.parseRange(`${text}..`, '').lowMicros / 1000,
  'over and --over': (text) => ranges.parseDuration(text, '') / 1000,
  'a time into the recording': (text) => 1000 * Number(times.parseTimeRange(`${text}..`).from),
  'a time ago': (text) => -Number(times.parseTimeRange(`-${text.trim()}..`, new Date(0)).from),
};

describe.each(Object.entries(SETTINGS))('%s', (_, millisOf) => {
  // A deadline is read from the clock, so it may be a little short.
  test('reads every spelling', () => {
    for (const text of SPELLINGS) expect(Math.ceil(millisOf(text)! / 1000 - 1e-6), text).toBe(54);
  });

  test('refuses a unit that it does not know', () => expect(() => millisOf('54 sec')).toThrow());
});

test('a bare number keeps the unit that it has where it is allowed', () => {
  expect(times.parseTimeRange('2.5..90')).toEqual({ from: 2.5, to: 90 });
  expect(pushing.pushFromOptions({ url, wait: '0' })?.waitMillis).toBe(0);
  expect(benchmark({ warmupMs: 54 }).warmupMs).toBe(54);
});

/** Above the highest id that Linux gives a process. */
const NO_PROCESS = '99999999';

// Each command is given something that is not there, which it finds out only after it has read its flags.
test.each([
  ['run', '--for', '', ['no-such-command']],
  ['run', '--rotate', '', ['no-such-command']],
  ['run', '--until', 'f>', ['no-such-command']],
  ['attach', '--for', '', [NO_PROCESS]],
  ['top', '--for', '', [NO_PROCESS]],
  ['top', '--window', '', [NO_PROCESS]],
  ['stalls', '--over', '', ['no-such.prof']],
  ['report', '--duration', '..', ['no-such.prof']],
  ['report', '--from', '-', ['no-such.prof']],
  ['report', '--to', '', ['no-such.prof']],
  ['diff', '--before-range', '..', ['no-such.prof', 'no-such.prof']],
  ['diff', '--after-range', '..', ['no-such.prof', 'no-such.prof']],
])('profiler %s %s uses that parser', async (command, flag, prefix, rest) => {
  const said = async (text: string) =>
    (await runCli([command, `${flag}=${prefix}${text}`, ...rest], { cwd: tempFolder() })).stderr;
  expect(await said('0.9 min')).toMatch(/no-such|no process|needs Linux/);
  expect(await said('54 sec')).toContain('54 sec');
});
