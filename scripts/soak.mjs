// Runs a loaded, clustered Fastify service that rotates and pushes every 10 s, to a stand-in for Pyroscope that
// refuses some requests and restarts twice. Fails on growing memory, a lost sample, a gap or a long pause. Linux only.
// Usage: npm run soak -- [--minutes 30] [--requests 400] [--max-disk-mb 50] [--keep]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { main, require, root } from './lib/project.mjs';
import { faults, StandIn } from './lib/pyroscope-stand-in.mjs';
import { add, gapsOf, keepFiles, readFiles, totalKey } from './soak/files.mjs';
import { startLoad } from './soak/load.mjs';
import { MOST_GROWTH, trendOf } from './soak/memory.mjs';

const { isAlive } = require('../../dist/push/processes.js');

const LONGEST_PAUSE_MICROS = 5000;
/** Times in files are whole microseconds, and a start is a double of Unix milliseconds. */
const LONGEST_GAP_MILLIS = 0.002;
/** In a shorter run, V8 is still growing its heap to the size that it will keep. */
const MINUTES_TO_JUDGE_MEMORY = 10;
const FAULT_EVERY = 13;
const FAULTS = [
  faults.status(429, { 'retry-after': '2' }),
  faults.storeAndReset,
  faults.pyroscope('unknown', 'rpc error: code = Unavailable desc = service is unavailable'),
  faults.hang,
  faults.status(503),
  faults.storeAndHang,
];

const number = (value) => ({ type: 'string', default: String(value) });
const { values } = parseArgs({
  options: {
    minutes: number(30),
    requests: number(400),
    'max-disk-mb': number(50),
    keep: { type: 'boolean' },
  },
});
const [minutes, perSecond, capMegabytes] = [values.minutes, values.requests, values['max-disk-mb']].map(
  Number,
);

const whole = (value) => Math.round(value).toLocaleString('en-US');
const sum = (numbers) => [...numbers].reduce((total, value) => total + value, 0);
const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'latin1');
const residentMegabytes = (pid) => (1024 * Number(/VmRSS:\s*(\d+)/.exec(proc(pid, 'status'))[1])) / 1e6;
/** The kernel gives user and system time in hundredths of a second. */
const cpuSeconds = (pid) => sum(proc(pid, 'stat').split(') ')[1].split(' ').slice(11, 13).map(Number)) / 100;

function verdict(isMet, text) {
  console.log(`${isMet ? 'ok  ' : 'FAIL'}  ${text}`);
  if (!isMet) process.exitCode = 1;
}

function startService(folder, url) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('PROFILER_'));
  return fork(join(root, 'scripts/soak/service.cjs'), {
    execArgv: ['--require', join(root, 'dist/register.js')],
    env: {
      ...Object.fromEntries(inherited),
      PROFILER_ENGINE: 'native',
      PROFILER_OUTPUT: folder,
      PROFILER_ROTATE: '10s',
      PROFILER_MAX_DISK: `${capMegabytes}MB`,
      PROFILER_PUSH_URL: url,
      PROFILER_PUSH_SERVICE: 'soak',
    },
  });
}

/**
 * Reads memory and the folder's size each second, and takes the server away for a while twice: the second time must
 * need no more memory than the first.
 */
async function watch(processes, server, measureFolder) {
  const startedAt = performance.now();
  const outageSeconds = Math.min(45, 12 * minutes);
  let [isDown, peakBytes] = [false, 0];
  for (let second = 1; second <= 60 * minutes; second++) {
    await sleep(startedAt + 1000 * second - performance.now());
    for (const { name, pid, readings } of processes) {
      if (!isAlive(pid)) throw new Error(`the ${name} died after ${second} s`);
      readings.push({ minutes: (performance.now() - startedAt) / 60_000, megabytes: residentMegabytes(pid) });
    }
    peakBytes = Math.max(peakBytes, measureFolder());
    const shouldBeDown = [0.1, 0.55].some(
      (at) => second >= at * 60 * minutes && second < at * 60 * minutes + outageSeconds,
    );
    if (shouldBeDown !== isDown) await (shouldBeDown ? server.stop() : server.start());
    isDown = shouldBeDown;
    if (second % 60 > 0) continue;
    const sizes = processes.map(({ name, readings }) => `${name} ${whole(readings.at(-1).megabytes)}`);
    console.log(`minute ${second / 60}, MB: ${sizes.join(', ')}`);
  }
  return peakBytes;
}

async function soak(folder, archive) {
  const pushed = new Map();
  let [failed, isEnding] = [0, false];
  const server = await new StandIn({
    onProfile({ type, samples }) {
      for (const { labels, count } of samples) {
        add(pushed, totalKey(type.split(':')[1], labels.pid, labels.route, labels.tenant), count);
      }
    },
    // After the run, the uploader by design gives a failing server only a few seconds.
    onRequest: ({ index }) =>
      !isEnding && index % FAULT_EVERY === 2 ? FAULTS[failed++ % FAULTS.length] : undefined,
  }).start();
  const service = startService(folder, server.url);
  const exited = once(service, 'exit');
  let [fullCollections, stopLoad] = [0];
  try {
    const { port, workers } = await new Promise((resolve, reject) => {
      service.on('message', (message) =>
        message.port ? resolve(message) : (fullCollections += message.fullCollections),
      );
      service.on('exit', () => reject(new Error('the service did not start')));
    });
    const children = proc(service.pid, `task/${service.pid}/children`).trim().split(' ').map(Number);
    const uploader = children.find((pid) => proc(pid, 'cmdline').includes('uploader.js'));
    if (!uploader) throw new Error('no uploader was started');
    const pids = [
      ['primary', service.pid],
      ...workers.map((pid, index) => [`worker ${index + 1}`, pid]),
      ['uploader', uploader],
    ];
    const processes = pids.map(([name, pid]) => ({ name, pid, readings: [], cpu: -cpuSeconds(pid) }));

    stopLoad = startLoad(port, perSecond);
    const calm = setTimeout(() => (isEnding = true), 60_000 * minutes - 12_000);
    const peakBytes = await watch(processes, server, () => keepFiles(folder, archive)).finally(() =>
      clearTimeout(calm),
    );
    for (const one of processes) one.cpu += cpuSeconds(one.pid);
    const load = await stopLoad();
    service.disconnect();
    const [exitCode] = await exited;
    for (let waits = 0; isAlive(uploader) && waits < 600; waits++) await sleep(100);
    keepFiles(folder, archive);
    return {
      processes,
      peakBytes,
      load,
      exitCode,
      fullCollections,
      pushed,
      server,
      failed,
      isLeftBehind: isAlive(uploader),
    };
  } finally {
    await stopLoad?.();
    if (service.connected) service.disconnect();
    await server.stop();
  }
}

function reportMemory(processes) {
  console.log(`\nResident memory in MB, by tenths of the run. Slopes and thirds leave out the first fifth.`);
  const trends = processes.map(({ name, readings }) => ({ name, ...trendOf(readings) }));
  for (const { name, tenths } of trends)
    console.log(`  ${name.padEnd(9)}${tenths.map((mean) => mean.toFixed(1).padStart(7)).join('')}`);
  console.log(
    `Flat is a slope whose 95% interval reaches down to 0, or a last third within ${100 * MOST_GROWTH}% of the first.`,
  );
  for (const { name, slope, low, high, first, last, isFlat } of trends) {
    const text = `${name}: ${slope.toFixed(3)} MB a minute (${low.toFixed(3)} to ${high.toFixed(3)}); first third ${first.toFixed(1)} MB, last ${last.toFixed(1)} MB`;
    if (minutes >= MINUTES_TO_JUDGE_MEMORY) verdict(isFlat, text);
    else console.log(`--    ${text}; not judged in under ${MINUTES_TO_JUDGE_MEMORY} minutes`);
  }
}

function reportFiles({ parts, instants }, { processes, peakBytes }) {
  const { all, dropped, missed } = instants;
  verdict(
    all > 0 && dropped === 0,
    `${whole(dropped)} of ${whole(all)} sampling instants were dropped (and ${whole(missed)} missed, as their signal came late)`,
  );
  const gaps = gapsOf(parts);
  const series = new Set(parts.map((part) => part.series)).size;
  const cutOff = parts.filter((part) => !part.ended).length;
  verdict(
    series === processes.length - 1 &&
      cutOff === 0 &&
      gaps.length > 0 &&
      Math.max(...gaps) <= LONGEST_GAP_MILLIS,
    `${parts.length} files of ${series} threads, ${cutOff} without an end; the largest gap between parts is ${whole(1000 * Math.max(...gaps))} µs`,
  );
  const pauseOf = ({ usage }) => usage?.longestPauseMicros ?? Infinity;
  const longest = parts.toSorted((a, b) => pauseOf(b) - pauseOf(a));
  const millis = (part) => `${(pauseOf(part) / 1000).toFixed(2)} ms`;
  verdict(
    pauseOf(longest[0]) <= LONGEST_PAUSE_MICROS,
    `our longest pause took ${millis(longest[0])} of the thread's CPU time; in the median part, ${millis(longest[parts.length >> 1])}`,
  );
  for (const part of longest.slice(0, 5)) {
    console.log(
      `        ${millis(part)} in part ${part.part} of the ${processes.find(({ pid }) => pid === part.pid)?.name} (${part.name})`,
    );
  }
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  // The cap is enforced as each file begins, and the files then grow.
  const growingBytes = series * Math.max(...parts.map(({ bytes }) => bytes));
  verdict(
    peakBytes <= 1e6 * capMegabytes + growingBytes,
    `the folder peaked at ${megabytes(peakBytes)}, with a cap of ${capMegabytes} MB and up to ${megabytes(growingBytes)} in open files; ${megabytes(sum(parts.map(({ bytes }) => bytes)))} were written`,
  );
}

function reportPush({ totals }, { pushed, server, failed, isLeftBehind }) {
  const keys = [...new Set([...totals.keys(), ...pushed.keys()])];
  for (const clock of ['wall', 'cpu']) {
    const own = keys.filter((key) => key.startsWith(clock));
    const [there, here] = [pushed, totals].map((counts) => sum(own.map((key) => counts.get(key) ?? 0)));
    const differing = own.filter((key) => pushed.get(key) !== totals.get(key)).length;
    verdict(
      here > 0 && differing === 0,
      `${clock}: ${whole(there)} samples arrived of ${whole(here)} in the files; ${differing} of ${own.length} totals by process, route and tenant differ`,
    );
  }
  verdict(
    server.violations.length === 0,
    `${server.requests} requests: ${failed} were failed on purpose, ${server.repeats} came twice, ${server.violations.length} broke a limit ${[...new Set(server.violations)].join('; ')}`,
  );
  verdict(!isLeftBehind, 'the uploader ends after the service');
}

await main(async () => {
  if (!(minutes >= 0.5 && perSecond > 0 && capMegabytes >= 1)) {
    throw new Error('--minutes must be 0.5 or more, --requests above 0, and --max-disk-mb 1 or more');
  }
  const scratch = mkdtempSync(join(tmpdir(), 'profiler-soak-'));
  const [folder, archive] = ['profiles', 'all'].map((name) => join(scratch, name));
  mkdirSync(archive);
  console.log(
    `Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model}: ${minutes} minutes at ${perSecond} requests a second.`,
  );
  const result = await soak(folder, archive);
  const { processes, load, exitCode, fullCollections } = result;
  const files = readFiles(archive);
  reportMemory(processes);
  verdict(
    load.failed === 0 && exitCode === 0,
    `the service answered ${whole(load.answered)} requests, failed ${load.failed} and exited with ${exitCode}; ${whole(load.skipped)} were not sent, as it lagged`,
  );
  verdict(fullCollections > 0, `its workers made ${fullCollections} full collections`);
  reportFiles(files, result);
  reportPush(files, result);
  console.log(
    `Share of one core: ${processes.map(({ name, cpu }) => `${name} ${((100 * cpu) / (60 * minutes)).toFixed(1)}%`).join(', ')}.`,
  );
  if (values.keep || process.exitCode) console.log(`Every file is kept in ${archive}.`);
  else rmSync(scratch, { recursive: true });
});
