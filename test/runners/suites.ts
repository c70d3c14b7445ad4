// The same tests for each runner, and how to run them and read the runner's own durations.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '../support/folders';
import { projectRoot } from '../support/paths';

export const HOSTILE = 'a=b \u001b[2J <img src=x> `|` \n😀';

/** `spin` uses so much CPU time, however crowded the machine is. */
const HELPERS = `
const { setTimeout: realTimeout } = globalThis;
const sleep = (ms) => new Promise((resolve) => realTimeout(resolve, ms));
function spin(ms) {
  const used = (start) => Object.values(process.cpuUsage(start)).reduce((user, system) => user + system);
  for (const start = process.cpuUsage(); used(start) < 1000 * ms; ) Math.sqrt(Math.random());
}
function spinOnLoad() { spin(60); }
function spinAlone() { spin(100); }
function spinBeside() { spin(20); }
`;

const COMMON = `${HELPERS}
spinOnLoad();
describe('outer', () => {
  beforeAll(() => sleep(100));
  describe('inner', () => {
    beforeEach(() => sleep(50));
    test('has a hook', () => {});
  });
  test('sleeps', () => sleep(500));
  test('spins', () => spinAlone());
});
test('fails', async () => { await sleep(1); throw new Error('meant'); });
test.skip('is skipped', () => {});
test(${JSON.stringify(HOSTILE)}, () => {});
`;

const CONCURRENT_BODIES = `
const works = async () => { for (let round = 0; round < 5; round++) { await sleep(10); spinBeside(); } };
const waits = () => sleep(300);
`;

const jestLike = (retried: string, api: string): Files => ({
  'package.json': '{}',
  'a.test.js': `${COMMON}
    test('times out', () => sleep(400), 50);
    test.each([1, 2])('each %i', (n) => sleep(20 * n));
    test('fakes timers', async () => {
      ${api}.useFakeTimers();
      const fired = [];
      setTimeout(() => fired.push(1), 60000);
      ${api}.advanceTimersByTime(60000);
      ${api}.useRealTimers();
      expect(fired).toMatchInlineSnapshot(\`
        [
          1,
        ]
      \`);
    });`,
  'b.test.js': `${HELPERS}${CONCURRENT_BODIES}
    describe('together', () => { test.concurrent('works', works); test.concurrent('waits', waits); });`,
  'c.test.js': `${HELPERS}
    let tries = 0;
    const flaky = async () => { await sleep(30); if (++tries < 3) throw new Error('not yet'); };
    ${retried}`,
});

/** What a runner says of one test. */
export interface Reported {
  readonly name: string;
  readonly status: string;
  readonly ms: number | null;
  /** The stack traces of its failures. */
  readonly failures: readonly string[];
}

export interface Runner {
  readonly name: string;
  readonly files: Files;
  readonly args: readonly string[];
  reported(folder: string): Reported[];
}

interface JestJson {
  testResults: {
    assertionResults: {
      ancestorTitles: string[];
      title: string;
      status: string;
      duration?: number | null;
      failureMessages: string[];
    }[];
  }[];
}

function reportedAsJson(folder: string): Reported[] {
  const { testResults } = JSON.parse(readFileSync(join(folder, 'results'), 'utf8')) as JestJson;
  return testResults
    .flatMap(({ assertionResults }) => assertionResults)
    .map(({ ancestorTitles, title, status, duration, failureMessages }) => ({
      name: [...ancestorTitles, title].join(' > '),
      status,
      ms: duration ?? null,
      failures: failureMessages,
    }));
}

/** The usual five seconds can pass on a crowded machine. */
const PATIENT = '--testTimeout=100000';

export const vitest = (...flags: string[]): Runner => ({
  name: `Vitest ${flags.join(' ')}`,
  files: jestLike(`test('is retried', { retry: 2 }, flaky);`, 'vi'),
  args: [
    join(projectRoot, 'node_modules/vitest/vitest.mjs'),
    ...['run', '--globals', '--no-cache', '--reporter=json', '--outputFile=results', PATIENT, ...flags],
  ],
  reported: reportedAsJson,
});

export const jest = (...flags: string[]): Runner => ({
  name: `Jest ${flags.join(' ')}`,
  files: {
    ...jestLike(`jest.retryTimes(2); test('is retried', flaky);`, 'jest'),
    'package.json': JSON.stringify({ jest: { transform: {}, cacheDirectory: 'cache', watchman: false } }),
  },
  args: [
    join(projectRoot, 'node_modules/jest/bin/jest.js'),
    '--no-cache',
    '--json',
    '--outputFile=results',
    PATIENT,
    ...flags,
  ],
  reported: reportedAsJson,
});

const NODE_HEAD = `const { describe, test, before: beforeAll, beforeEach } = require('node:test');`;

export const nodeTest = (...flags: string[]): Runner => ({
  name: `node --test ${flags.join(' ')}`,
  files: {
    'a.test.js': `${NODE_HEAD}${COMMON}
      test('times out', { timeout: 50 }, () => sleep(400));
      for (const n of [1, 2]) test('each ' + n, () => sleep(20 * n));
      test('fakes timers', (t) => { t.mock.timers.enable(); setTimeout(() => {}, 60000); t.mock.timers.tick(60000); });`,
    'b.test.js': `${NODE_HEAD}${HELPERS}${CONCURRENT_BODIES}
      describe('together', { concurrency: true }, () => { test('works', works); test('waits', waits); });`,
    'c.test.js': `${NODE_HEAD}${HELPERS}
      test('parent', async (t) => { await t.test('child', () => spin(50)); await sleep(30); });`,
    'reporter.mjs': `export default async function* (events) {
      const names = [];
      for await (const { type, data } of events) {
        if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
        if ((type !== 'test:pass' && type !== 'test:fail') || data.details.type === 'suite') continue;
        const { error, duration_ms: ms } = data.details;
        const name = [...names.slice(0, data.nesting), data.name].join(' > ');
        const status = data.skip ? 'skipped' : error ? 'failed' : 'passed';
        yield JSON.stringify({ name, status, ms, failures: error ? [error.cause?.stack ?? ''] : [] }) + '\\n';
      }
    }`,
  },
  args: ['--test', '--test-reporter=./reporter.mjs', '--test-reporter-destination=results', ...flags],
  reported: (folder) =>
    readFileSync(join(folder, 'results'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as Reported),
});
