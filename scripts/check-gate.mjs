// Measures how often `profiler compare` fails identical code, and how often it names a call site of 20% that
// takes twice as long. docs/internals/comparing.md has the method and the figures.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { root } from './lib/project.mjs';

const MOST_FALSE_ALARMS = 2 / 40;
const FEWEST_CATCHES = 9 / 10;
const SLOWED_CALL = 'digest(record.body, SIGNING_ROUNDS)';

const { values, positionals: compareFlags } = parseArgs({
  allowPositionals: true,
  options: {
    identical: { type: 'string', default: '40' },
    slowed: { type: 'string', default: '10' },
    'run-ms': { type: 'string', default: '500' },
  },
});
const [identical, slowed, runMs] = ['identical', 'slowed', 'run-ms'].map((name) => {
  if (/^\d+$/.test(values[name])) return Number(values[name]);
  console.error(`--${name} must be a whole number.`);
  process.exit(2);
});

/** A fixed amount of work, never a wait on the clock, so that the machine's noise reaches the gate. */
function program({ records, signingRounds, heading = '' }) {
  return `${heading}const SIGNING_ROUNDS = ${signingRounds};

function digest(text, rounds) {
  let hash = 0;
  for (let round = 0; round < rounds; round++)
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

function makeRecord(id) {
  const items = Array.from({ length: 60 }, (_, item) => ({ sku: 'sku-' + ((id * 31 + item * 17) % 997), price: item }));
  return { id, body: JSON.stringify(items) };
}

function sign(record) {
  return ${SLOWED_CALL};
}

function cacheKey(record) {
  return digest(record.body, 4);
}

function summarize(record) {
  const items = JSON.parse(record.body);
  items.sort((a, b) => (a.sku < b.sku ? -1 : 1));
  return items.map((item) => item.sku.replace(/-\\d+/, '')).join().length;
}

function handle(id) {
  const record = makeRecord(id);
  return sign(record) + cacheKey(record) + summarize(record);
}

let total = 0;
for (let id = 0; id < ${records}; id++) total += handle(id);
console.log(total);
`;
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'profiler-gate-')));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

function write(name, settings) {
  mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, name, 'app.js'), program(settings));
  return join(name, 'app.js');
}

function profiler(args, expectedCodes = [0]) {
  const cli = join(root, 'dist/cli/main.js');
  const ran = spawnSync(process.execPath, [cli, ...args], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (expectedCodes.includes(ran.status)) return ran;
  console.error(`profiler ${args.join(' ')} ended with ${ran.status ?? ran.signal}:\n${ran.stderr}`);
  process.exit(2);
}

/** Sizes the work so that, on this machine, a run takes the time asked for and the site a fifth of it. */
function calibrated() {
  let settings = { records: 2000, signingRounds: 8 };
  for (let pass = 0; pass < 3; pass++) {
    profiler(['run', '--repeat', '2', '-o', 'trial.prof', write('trial', settings)]);
    const { samples, rate, sites } = JSON.parse(
      profiler(['report', 'trial.prof', '--json', '--clock', 'cpu']).stdout,
    );
    const share = sites.find((site) => site.text === SLOWED_CALL).fraction;
    const otherMs = ((1 - share) * samples * 1000) / rate / 2;
    settings = {
      records: Math.ceil((settings.records * 0.8 * runMs) / otherMs),
      signingRounds: Math.max(1, Math.round((settings.signingRounds * (1 - share)) / share / 4)),
    };
  }
  return settings;
}

function gate(before, after) {
  const { status, stdout } = profiler(['compare', '--json', ...compareFlags, before, after], [0, 1]);
  const { total, sites, gate } = JSON.parse(stdout);
  const site = sites.find(({ text }) => text === SLOWED_CALL);
  const named = gate.regressions.map(({ text, after }) => text ?? `${after.file}:${after.line}`);
  return { failed: status === 1, named, total, share: site.beforeMs / total.beforeMs, site };
}

function series(title, count, before, after) {
  return Array.from({ length: count }, (_, index) => {
    const result = gate(before, after);
    console.log(
      `${title} ${index + 1}/${count}: ${result.failed ? 'FAILED' : 'passed'}; ${result.total.beforeMs.toFixed(0)} ms a run, ` +
        `total ×${result.total.ratio.toFixed(2)}, site ${(100 * result.share).toFixed(0)}% ×${result.site.ratio.toFixed(2)} ` +
        `(${result.site.ratioInterval.map((end) => end.toFixed(2)).join('–')})` +
        result.named.map((text) => `; names ${text}`).join(''),
    );
    return result;
  });
}

const began = performance.now();
const settings = calibrated();
const base = write('base', settings);
// The edit also moves every line, as a real one would.
const slower = write('slower', {
  ...settings,
  signingRounds: 2 * settings.signingRounds,
  heading: '// Edited.\n\n',
});

const alarms = series('identical', identical, base, write('same', settings)).filter(
  ({ failed }) => failed,
).length;
const slowedGates = series('slowed', slowed, base, slower);
const caught = slowedGates.filter(({ failed, named }) => failed && named[0] === SLOWED_CALL);
const isRight = alarms <= MOST_FALSE_ALARMS * identical && caught.length >= FEWEST_CATCHES * slowed;

console.log(`\nIdentical code: ${alarms} of ${identical} gates failed.`);
console.log(
  `A 20% site twice as slow: ${slowedGates.filter(({ failed }) => failed).length} of ${slowed} gates failed, ` +
    `${caught.length} named it first, and ${caught.filter(({ named }) => named.length === 1).length} named nothing else.`,
);
console.log(
  `${isRight ? 'Within' : 'OUTSIDE'} the targets, in ${((performance.now() - began) / 1000).toFixed(0)} s on Node ${process.versions.node}.`,
);
process.exitCode = isRight ? 0 : 1;
