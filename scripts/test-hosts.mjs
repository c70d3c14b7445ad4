// Runs real programs plain and under the profiler, and fails if they can tell: see docs/internals/testing.md.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installProfiler } from './hosts/install.mjs';
import { MODES } from './hosts/modes.mjs';
import { killProcessesUnder } from './hosts/processes.mjs';
import { PROGRAMS } from './hosts/programs/index.mjs';
import { installProgram, testProgram } from './hosts/runner.mjs';
import { Table } from './hosts/table.mjs';
import { officialNode, RELEASES } from './lib/nodes.mjs';
import { main, root, run } from './lib/project.mjs';

/** Several of the programs no longer run on Node 20, so it is tested only when named. */
const DEFAULT_MAJORS = ['22', '24', '26'];

function choices(words) {
  const known = [RELEASES, PROGRAMS, MODES].map(Object.keys);
  const unknown = words.find((word) => !known.flat().includes(word));
  if (unknown)
    throw new Error(`${unknown} is no Node major, program or mode: choose from ${known.flat().join(', ')}`);
  const defaults = [DEFAULT_MAJORS, known[1], known[2].filter((mode) => mode !== 'plain')];
  return known.map((names, index) => {
    const named = names.filter((name) => words.includes(name));
    return named.length > 0 ? named : defaults[index];
  });
}

function builtCheckout(majors) {
  run(process.execPath, ['scripts/setup.mjs']);
  for (const major of majors) run(officialNode(major).path, ['scripts/build-addon.mjs']);
  return root;
}

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      package: { type: 'string' },
      jobs: { type: 'string', default: '2' },
      memory: { type: 'boolean' },
      keep: { type: 'boolean' },
    },
  });
  const [majors, programs, modes] = choices(positionals);
  const jobs = Number(values.jobs);
  if (!Number.isInteger(jobs) || jobs < 1) throw new Error('--jobs takes a whole number from 1');
  if (process.platform !== 'linux') throw new Error('this test needs Linux, as the native engine does');
  const source = values.package ? resolve(process.env.INIT_CWD ?? '', values.package) : builtCheckout(majors);

  // Outside the checkout, where the programs would find its packages and configuration.
  const work = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'hosts-')));
  const remove = (folder) =>
    values.keep || fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.on('exit', () => {
    killProcessesUnder(work);
    remove(work);
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
  if (values.keep) console.error(`Keeping the runs in ${work}`);

  const profiler = installProfiler(source, join(work, 'profiler'));
  const table = new Table(modes);
  for (const major of majors) {
    const { path: node, version } = officialNode(major);
    const settings = programs.map((name) => {
      const folder = join(work, `${major}-${name}`);
      return { name, program: PROGRAMS[name], node, profiler, folder, memory: values.memory };
    });
    const tooNew = settings.filter(({ program }) => Number(major) < program.oldestMajor);
    const waiting = settings.filter((setting) => !tooNew.includes(setting));
    // Installing blocks this process, so it is all done before any program runs.
    waiting.forEach(installProgram);

    table.heading(`Node ${version}`);
    for (const { name, program } of tooNew) table.skip(name, `needs Node ${program.oldestMajor}`);
    const testInTurn = async () => {
      while (waiting.length > 0) {
        const setting = waiting.shift();
        const startedAt = performance.now();
        const result = await testProgram(setting, modes);
        table.row(setting.name, result, (performance.now() - startedAt) / 1000);
        remove(setting.folder);
      }
    };
    await Promise.all(Array.from({ length: jobs }, testInTurn));
  }
  if (table.failures > 0) throw new Error(`${table.failures} of ${table.runs} runs failed`);
  console.log(`\nNo difference in ${table.runs} runs.`);
});
