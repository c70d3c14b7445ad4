// The large inputs of `page` and `reading`. Each is made on first use, and kept until those parts have succeeded.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { root } from '../../lib/project.mjs';
import { programPath, runToEnd, switchesFor } from '../launch.mjs';
import { attempt } from '../rounds.mjs';
import { startService } from '../service.mjs';
import { benchFolder } from '../setup.mjs';

export const KINDS = ['file', 'folder'];
/** Size 1 has 10 million samples. */
export const LARGER = 10;

/** At 10,000 samples a second, this gives about 1.4 million. */
const COMPILER_SECONDS = 150;
/** The first of them holds the start-up. */
const PARTS_RECORDED = 3;

const folderOf = ({ isQuick }) => join(benchFolder, isQuick ? 'inputs-quick' : 'inputs');

export const removeInputs = (context) => fs.rmSync(folderOf(context), { recursive: true, force: true });

/** Gives the input's path. It gets its name only when it is whole. */
async function ensure(context, name, make) {
  const path = join(folderOf(context), name);
  if (fs.existsSync(path)) return path;
  const unfinished = `${path}.unfinished`;
  fs.rmSync(unfinished, { recursive: true, force: true });
  fs.mkdirSync(folderOf(context), { recursive: true });
  await make(unfinished);
  fs.renameSync(unfinished, path);
  return path;
}

export const ensureCompilerProfile = (context) =>
  ensure(context, 'compiler.prof', (path) => {
    const { flags, env } = switchesFor(context, 'ours', { PROFILER_OUTPUT: path, PROFILER_RATE: '10000' });
    const seconds = context.isQuick ? 2 : COMPILER_SECONDS;
    return runToEnd(context.nodes[24], [...flags, programPath('check-types.cjs'), seconds], env);
  });

/** A few rotated files of the loaded service. */
async function recordService(context, profiler, folder) {
  const settings = { PROFILER_OUTPUT: folder, PROFILER_ROTATE: context.isQuick ? '1s' : '10s' };
  const service = await startService(context, switchesFor(context, profiler, settings));
  const files = () =>
    fs
      .readdirSync(folder)
      .filter((name) => name.endsWith('.prof'))
      .sort();
  try {
    do await service.load.run({ ms: 200 });
    while (files().length <= PARTS_RECORDED);
    // The last whole file may still be on its way to the disk.
    await sleep(300);
  } finally {
    await service.end();
  }
  for (const name of files().slice(PARTS_RECORDED)) fs.rmSync(join(folder, name));
}

const writersOf = ({ baseline }) => (baseline ? ['ours', 'baseline'] : ['ours']);

const ensureRecording = (context, writer) =>
  ensure(context, `service-${writer}`, (path) => recordService(context, writer, path));

export const ensureRecordings = (context) =>
  Promise.all(writersOf(context).map((writer) => ensureRecording(context, writer)));

/** A `file` or a `folder` of this size, in the format of `writer`: an older checkout may not read ours. */
export const ensureReadingInput = (context, kind, size, writer = 'ours') =>
  ensure(context, `${kind}-${size}-${writer}`, async (path) => {
    const checkout = writer === 'ours' ? root : context.baseline;
    const recorded = kind === 'folder' ? await ensureRecording(context, writer) : '';
    const script = join(import.meta.dirname, 'write-input.mjs');
    const scale = context.isQuick ? size / 100 : size;
    // It gives way to the recording of the compiler, which may be running beside it.
    await runToEnd('nice', [
      '-n19',
      context.nodes[24],
      '--max-old-space-size=8192',
      script,
      checkout,
      kind,
      scale,
      path,
      recorded,
    ]);
    // Or else the kernel would write it out while something is being timed.
    await runToEnd('sync', ['--file-system', path]);
  });

export async function ensureReadingInputs(context) {
  const inputs = [...writersOf(context).map((writer) => [1, writer]), [LARGER, 'ours']];
  for (const [size, writer] of inputs)
    for (const kind of KINDS) await attempt(kind, () => ensureReadingInput(context, kind, size, writer));
}
