// Bytes are compared as `expectBytes` says. Each type has over 100 samples, and so is missed once in 10^40 runs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isEarlyRelease, nodeMajor, platformHasAddon } from '../support/paths';
import {
  alive,
  type Allocation,
  bytesOf,
  expectBytes,
  FLAGS_LINE,
  KNOWN_BYTES,
  readAllocations,
  TAG_OF_FLAGS,
  under,
} from './allocations';
import { runProgram } from './stacks';

const MB = 1e6;
const GAP = 10_000;

async function sample<Printed>(args: string[], flags: string[] = []) {
  const { folder, printed, stderr } = await runProgram<Printed>('allocating.cjs', args, flags);
  expect(stderr).toBe(FLAGS_LINE);
  return { printed, folder, read: (name = 'out.prof') => readAllocations(join(folder, name)) };
}

const LINES = readFileSync(KNOWN_BYTES, 'utf8').split('\n');
const lineOf = (comment: string) => LINES.findIndex((line) => line.endsWith(`// ${comment}`)) + 1;
const positionOf = (comment: string, text: string) =>
  `${lineOf(comment)}:${LINES[lineOf(comment) - 1].indexOf(text) + 1}`;

const hasMaglev = Boolean(Reflect.get(process.config.variables, 'v8_enable_maglev'));
const mayLackMaglevPositions = nodeMajor === 22 || isEarlyRelease(24, 23);
const TIERS: [string, string[]][] = [
  ['interpreter', ['--no-sparkplug', '--no-opt', '--no-maglev']],
  ['baseline', ['--always-sparkplug', '--no-opt', '--no-maglev']],
  ['turbofan', ['--no-maglev', '--no-concurrent-recompilation']],
];
if (hasMaglev) TIERS.push(['maglev', ['--maglev', '--no-turbofan', '--no-concurrent-recompilation']]);

describe.runIf(platformHasAddon)('sampling allocations', () => {
  test.each(TIERS)('in the %s tier, gives each site its bytes and no others', async (tier, flags) => {
    const rounds = 400_000;
    const all = under((await sample(['tiers'], flags)).read(), 'threeSites');
    // Code that is not optimized puts a note of 16 bytes after each literal.
    const note = tier === 'interpreter' || tier === 'baseline' ? 16 : 0;
    expectBytes(all, (232 + 3 * note) * rounds, GAP);

    // Three sizes of object are made, so each sample's size tells where it truly comes from.
    const truths = [
      { size: 64, line: lineOf('narrow'), caller: positionOf('callsNarrow', 'narrow') },
      { size: 128, line: lineOf('wide'), caller: positionOf('callsWide', 'wide') },
      { size: 40, line: lineOf('own') },
    ];
    for (const { size, line, caller } of truths) {
      const made = all.filter((one) => one.type === 'Object' && one.size === size + note);
      expectBytes(made, (size + note) * rounds, GAP);
      const placed = made.filter(({ frames }) => frames[0].position !== null);
      const places = placed.map(({ frames }) => [
        parseInt(frames[0].position!),
        caller && frames[1].position,
      ]);
      expect([...new Set(places.map(String))].filter((place) => place !== String([line, caller]))).toEqual(
        [],
      );
      const cannotPlace =
        tier === 'interpreter' ||
        (tier === 'turbofan' && nodeMajor === 20) ||
        (tier === 'maglev' && mayLackMaglevPositions);
      if (!cannotPlace) expect(placed.length).toBeGreaterThan(0.98 * made.length);
    }
  });

  test('knows types, deaths, buffers, labels and awaiting callers', async () => {
    const all = (await sample(['kinds'])).read();
    const typesUnder = (name: string) => new Set(alive(under(all, name)).map(({ type }) => type));
    expect(typesUnder('instances')).toContain('Order');
    expect(typesUnder('subclassInstances')).toContain('RushOrder');
    expect(typesUnder('subclassInstances')).not.toContain('Order');
    expect(typesUnder('strings')).toContain('(string)');
    expect(typesUnder('closures')).toContain('Function');
    expect(typesUnder('closures')).toContain('(closure variables)');
    expect(typesUnder('maps')).toContain('(hash table)');

    const buffers = all.filter(({ type }) => type === '(buffer)');
    expectBytes(alive(under(buffers, 'keptBuffers')), 10 * MB, GAP);
    expectBytes(alive(under(buffers, 'keptTypedArrays')), 20 * MB, GAP);
    expect(bytesOf(alive(under(buffers, 'oneLargeBuffer')))).toBe(30 * MB);
    expectBytes(under(buffers, 'droppedBuffers'), 10 * MB, GAP);
    expect(alive(under(buffers, 'droppedBuffers'))).toEqual([]);

    expectBytes(under(all, 'discard'), 20 * MB, GAP);
    expect(bytesOf(alive(under(all, 'discard')))).toBeLessThan(MB);

    const isAwaited = ({ frames }: Allocation) =>
      frames.some((one) => one.name === 'awaiter' && one.awaiting);
    const labelled = alive(under(all, 'keep')).filter(({ labels }) => labels?.get('job') === 'import');
    expectBytes(labelled.filter(isAwaited), 10 * MB, GAP);
  });

  test.each([[[]], [['--stress-compaction']]])(
    'follows queues that lose their heads, with %j',
    async (flags) => {
      const { read } = await sample(['queues'], ['--expose-gc', '--single-threaded', ...flags]);
      // Half of them have also outlived their first elements, which could not hold fractions.
      expectBytes(alive(under(read(), 'makeQueue')), 4 * MB, 4000);
    },
  );

  test('overlapping samplers each keep their own gap and stretch', async () => {
    const { read } = await sample(['overlap']);
    expectBytes(under(read(), 'discard'), 120 * MB, 50_000);
    expectBytes(under(read('fine.prof'), 'discard'), 40 * MB, 5000);
    expect(read('plain.prof')).toEqual([]);
  });

  test('starts and stops many times, at changing gaps', async () => {
    expectBytes(alive(under((await sample(['restarts'])).read(), 'keep')), 10 * MB, GAP);
  });

  test('does so beside --heap-prof too, which still gets its profile', async () => {
    const { read, folder } = await sample(['restarts'], ['--heap-prof', '--heap-prof-name=theirs.json']);
    expectBytes(alive(under(read(), 'keep')), 10 * MB, GAP);
    // It expects 19 samples there, and so has none once in 10^8 runs.
    expect(readFileSync(join(folder, 'theirs.json'), 'utf8')).toContain('"functionName":"keep"');
  });

  test.each([
    ['around ours', 'iooi', 10, 30],
    ['inside ours', 'oiio', 30, 10],
    ['from before ours', 'ioio', 20, 20],
    ['until after ours', 'oioi', 20, 20],
  ])("beside the inspector's heap sampler %s, both are right", async (_, steps, ours, theirs) => {
    const { read, printed } = await sample<{ theirBytes: number }>(['inspector', steps]);
    expectBytes(alive(under(read(), 'keep')), ours * MB, GAP);
    expectBytes([{ bytes: printed.theirBytes }], theirs * MB, GAP);
  });

  test('a thread that loads the addon twice gets two right profiles', async () => {
    const { read } = await sample(['reloaded']);
    expectBytes(under(read(), 'keep'), 20 * MB, GAP);
    expectBytes(under(read('second.prof'), 'keep'), 10 * MB, GAP);
    for (const all of [read(), read('second.prof')]) {
      const buffers = all.filter(({ type }) => type === '(buffer)');
      expectBytes(under(buffers, 'keptBuffers'), 10 * MB, GAP);
    }
  });

  test('a buffer that is sent to another thread lives until that thread frees it', async () => {
    const buffers = (await sample(['transfer'])).read().filter(({ bytes }) => bytes === 20 * MB);
    expect(under(buffers, 'heldElsewhere').map(({ isAlive }) => isAlive)).toEqual([true]);
    expect(under(buffers, 'freedElsewhere').map(({ isAlive }) => isAlive)).toEqual([false]);
  });

  test("changes V8's flags, which plain sampling does not, and leaves code caches valid", async () => {
    const { printed } = await sample(['flags', TAG_OF_FLAGS]);
    expect(printed).toEqual({ isSameAfterPlain: true, cachedDataRejected: false, isSameAfterMemory: false });
  });

  test('lets the process exit while it runs, even one that asked for folding', async () => {
    expect((await sample(['exit'], ['--turbo-allocation-folding'])).printed).toEqual({});
  });
});
