// Attaches to a busy process and leaves it again, at random and in every way, until it ends.
const assert = require('node:assert');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { capture } = require('../../dist/attach/capture.js');
const { splitChunks } = require('../../dist/formats/read/chunks.js');
const { loadProfileData } = require('../../dist/formats/load.js');
const { profileDataOf } = require('../../dist/formats/read/merger.js');
const { mix } = require('./work.cjs');

const CLIENTS = 3;
const RATES = [1, 300, 10000, 10000];
const { PROFILER_MEMORY_EVERY } = process.env;
const MEMORY_GAPS = PROFILER_MEMORY_EVERY ? [undefined, 4000, 250_000] : [undefined];
/** Below the runner's own limit, which would leave the host behind. */
const HANG_MS = 540_000;

async function attachOnce(pid, seed, totals) {
  const chunks = [];
  const [stop, abandon] = [new AbortController(), new AbortController()];
  const leaving = [undefined, stop, abandon][mix(seed, 1) % 3];
  const timer = setTimeout(() => leaving?.abort(), mix(seed, 2) % 200);
  const outcome = await capture(pid, {
    request: {
      rate: RATES[mix(seed, 3) % RATES.length],
      clock: 'wall',
      sources: seed % 2 === 0,
      run: 'a',
      memoryGap: MEMORY_GAPS[mix(seed, 6) % MEMORY_GAPS.length],
    },
    millis: 1 + (mix(seed, 4) % 400),
    stop: stop.signal,
    abandon: abandon.signal,
    onStart: () => totals.captures++,
    onChunk: (chunk) => chunks.push(chunk),
    onThreadLeftOut: () => assert.fail('a thread could not be sampled'),
  });
  clearTimeout(timer);
  // The last two come before it stands by, and as it exits.
  assert(['done', 'off', 'ended'].includes(outcome), `a capture ended as "${outcome}"`);
  for (const { ended, usage } of profileDataOf(splitChunks(Buffer.concat(chunks), 'A capture')).streams) {
    assert(ended || outcome !== 'done' || abandon.signal.aborted, 'a stream lacks its end');
    totals.streams++;
    totals.signals += usage?.signals ?? 0;
  }
}

function checkRotatedFiles(folder) {
  const nextPart = new Map();
  for (const { series, part, ended } of loadProfileData([folder]).streams) {
    assert(
      ended && part === (nextPart.get(series) ?? 0),
      `part ${part} of ${series} is cut off or out of turn`,
    );
    nextPart.set(series, part + 1);
  }
}

/** The host ends after this many captures, with more under way. Without a mode, it runs alone. */
async function attachAtRandom(seed, captures, mode) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'profiler-stress-'));
  const rotating = {
    PROFILER_ROTATE: '1s',
    PROFILER_RATE: '2000',
    PROFILER_OUTPUT: folder,
    PROFILER_MEMORY: PROFILER_MEMORY_EVERY && '1',
  };
  const preload = mode ? ['--require', require.resolve('../../dist/register.js')] : [];
  const running = promisify(execFile)(
    process.execPath,
    ['--gc-interval=3000', ...preload, require.resolve('./attach-host.cjs'), seed],
    {
      env: { PROFILER_MODE: mode, ...(mode === 'continuous' && rotating) },
      timeout: HANG_MS,
      killSignal: 'SIGKILL',
    },
  );
  const { child } = running;
  process.once('exit', () => child.kill('SIGKILL'));
  child.stdin.on('error', () => {});
  if (!mode) child.stdin.end();
  const totals = { captures: 0, streams: 0, signals: 0 };
  const client = async (_, lane) => {
    for (
      let draw = seed + lane;
      child.exitCode === null && child.signalCode === null;
      draw = mix(draw, lane)
    ) {
      await attachOnce(child.pid, draw, totals);
      if (totals.captures >= captures) child.stdin.end();
      await sleep(mix(draw, 5) % 600);
    }
  };
  const [{ stdout, stderr }] = await Promise.all([
    running,
    ...Array.from({ length: mode ? CLIENTS : 0 }, client),
  ]);
  assert.strictEqual(
    stderr.replace(/^profiler: (Writing a profile to|Sampling memory changes) .*\n/gm, ''),
    '',
  );
  assert(!mode || totals.captures >= captures, 'the host ended early');
  if (mode === 'continuous') checkRotatedFiles(folder);
  fs.rmSync(folder, { recursive: true });
  console.error(`${mode}: ${totals.captures} captures, ${totals.streams} streams, ${totals.signals} signals`);
  return stdout.trim();
}

module.exports = { attachAtRandom };
