import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadProfileData } from '../../src/formats/load';
import type { ProfileData } from '../../src/profile/model';
import { Precision, SampleKind, Tier } from '../../src/profile/records';
import { run, succeeded } from '../support/children';
import { makeFolder, removeFolder, tempFolder } from '../support/folders';
import { platformHasAddon } from '../support/paths';
import { NO_EXIT_REPORT, runRegistered } from '../support/reports';
import { messagesIn } from '../support/workloads';

const PARSING = join(__dirname, 'programs/parsing.cjs');
const UNPLACED = /^Frames that (Maglev|TurboFan) optimized are unplaced/;

async function parse(env: NodeJS.ProcessEnv = {}, flags: readonly string[] = [], leastMs = 0) {
  const running = runRegistered(tempFolder(), [...NO_EXIT_REPORT, ...flags, PARSING, String(leastMs)], {
    env: { PROFILER_ENGINE: 'native', ...env },
  });
  const { stdout, stderr } = await succeeded(running);
  expect(stdout).toBe('parsed\n');
  const warnings = messagesIn(stderr).filter((line) => line.includes('optimized are unplaced'));
  return { output: (await running).output, warnings };
}

/** The samples that were in optimized code, and how many of them have a position. */
function optimizedSamples({ streams, stacks, frames }: ProfileData) {
  const { kind, tier, stack } = streams[0].samples;
  const rows = [...kind.keys()].filter(
    (row) => kind[row] === SampleKind.javascript && (tier?.[row] ?? 0) >= Tier.maglev,
  );
  const placed = rows.filter((row) => frames.precision[stacks.frame[stack[row]]] !== Precision.none);
  return { all: rows.length, placed: placed.length };
}

/** The frames of the parser whose line is before that of their own function. */
function strayFrames({ frames, functions, sites }: ProfileData): string[] {
  return [...frames.site.keys()].flatMap((frame) => {
    const [site, fn] = [sites.at(frames.site[frame]), functions[frames.function[frame]]];
    const isPlaced = frames.precision[frame] !== Precision.none && site?.file.includes('acorn');
    return isPlaced && site!.line < fn.line ? `${fn.name} at line ${site!.line}` : [];
  });
}

describe.runIf(platformHasAddon)('the proof of optimized code', () => {
  let folder: string;
  const shifted = (constant: string, by: number) => ({
    LD_PRELOAD: join(folder, 'shift.so'),
    SHIFT_CONSTANT: `v8dbg_DeoptimizationData${constant}Index`,
    SHIFT_BY: String(by),
  });
  beforeAll(async () => {
    folder = makeFolder();
    const source = join(__dirname, 'programs/shift-constant.c');
    await succeeded(run('cc', ['-shared', '-fPIC', source, '-o', join(folder, 'shift.so'), '-ldl']));
  });
  afterAll(() => removeFolder(folder));

  test('passes on a real package, whose frames all lie in their functions', async () => {
    const { output, warnings } = await parse({ ...shifted('LiteralArray', 0), PROFILER_RATE: '10000' });
    const data = loadProfileData([output]);
    expect([...warnings, ...data.streams[0].notices]).toEqual([]);
    expect(optimizedSamples(data).placed).toBeGreaterThan(0);
    expect(strayFrames(data)).toEqual([]);
  });

  test.each([
    ['LiteralArray', 1],
    ['InliningPositions', 1],
    ['InliningPositions', -1],
  ])('fails if the index of %s is off by %i, and says so once', async (constant, by) => {
    const { output, warnings } = await parse(shifted(constant, by));
    const data = loadProfileData([output]);
    expect(warnings).toHaveLength(1);
    expect(data.streams[0].notices).toContainEqual(expect.stringMatching(UNPLACED));
    // Code with nothing inlined can be placed rightly before the first that shows the fault.
    const { all, placed } = optimizedSamples(data);
    expect(placed).toBeLessThan(all / 2);
    expect(strayFrames(data)).toEqual([]);
  });

  test('is told of in each rotated file after it fails', async () => {
    const { output, warnings } = await parse(
      { ...shifted('LiteralArray', 1), PROFILER_ROTATE: '1s' },
      [],
      2500,
    );
    const isTold = readdirSync(output)
      .filter((name) => name.endsWith('.prof'))
      .map((name) => loadProfileData([join(output, name)]).streams[0])
      .sort((a, b) => a.part! - b.part!)
      .map(({ notices }) => notices.some((notice) => UNPLACED.test(notice)));
    expect(isTold.at(-1)).toBe(true);
    expect(isTold.slice(isTold.indexOf(true))).not.toContain(false);
    expect(warnings).toHaveLength(1);
  });

  test('has nothing to refute where nothing is optimized', async () => {
    const { output, warnings } = await parse(shifted('LiteralArray', 1), ['--no-opt', '--no-maglev']);
    expect([...warnings, ...loadProfileData([output]).streams[0].notices]).toEqual([]);
  });
});
