// Each way of leaking makes 40 objects of at least one gap. The chance that fewer than 8 are sampled is below 1e-8.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { holderOf } from '../../src/analysis/memory/holders';
import type { Life } from '../../src/analysis/memory/lives';
import { hasAllocations } from '../../src/analysis/select/on-metric';
import { groupBy } from '../../src/base/sums';
import { loadProfileData } from '../../src/formats/load';
import { NONE } from '../../src/profile/model';
import { runCli, runNode, start, succeeded } from '../support/children';
import { makeFolder, removeFolder, tempFolder } from '../support/folders';
import { cliPath, indexPath, platformHasAddon, projectRoot, registerPath } from '../support/paths';

const cwd = join(projectRoot, 'test/capture/programs/holders');
const env = { PROFILER_MEMORY_EVERY: '8KB' };
const UPLOADS = 'uploads (Map) in service.cjs › value';

/** The holder of what each of the program's functions left alive. This needs no verdict, and so no long run. */
function holdersIn(path: string): Record<string, string | null> {
  const { streams, stacks, frames, functions } = loadProfileData([path]);
  const ownFunction = (leaf: number) => {
    for (let stack = leaf; stack !== NONE; stack = stacks.parent[stack]) {
      const { name, file } = functions[frames.function[stacks.frame[stack]]];
      if (file?.startsWith(cwd)) return name.replace(/.*\./, '');
    }
    return '';
  };
  const survivors = streams.filter(hasAllocations).flatMap((part) => {
    const { diedMicros, stack } = part.allocations.rows;
    return [...stack.keys()].flatMap((row) =>
      diedMicros[row] === Infinity ? ({ part, row, stack: stack[row] } as Life) : [],
    );
  });
  const groups = [...groupBy(survivors, ({ stack }) => ownFunction(stack))];
  return Object.fromEntries(groups.map(([name, lives]) => [name, holderOf(lives)]));
}

const newOutput = () => join(tempFolder(), 'run.prof');
const runArguments = (output: string, ...rest: string[]) => ['run', '--memory', '-o', output, ...rest];

describe.runIf(platformHasAddon)('at the end of a run', () => {
  let holders: Record<string, string | null>;
  let bytes: string;
  beforeAll(async () => {
    const folder = makeFolder();
    const [common, modules] = [join(folder, 'common.prof'), join(folder, 'modules.prof')];
    await Promise.all([
      succeeded(runCli(runArguments(common, 'leaks.cjs'), { cwd, env })),
      succeeded(runCli(runArguments(modules, 'leaks.mjs'), { cwd, env })),
    ]);
    holders = { ...holdersIn(common), ...holdersIn(modules) };
    bytes = readFileSync(common, 'latin1');
    return () => removeFolder(folder);
  });

  test.each([
    ['inMap', 'uploads (Map) in leaks.cjs › value'],
    ['inSet', 'seen (Set) in leaks.cjs › member'],
    ['asMapKey', 'byObject (Map) in leaks.cjs › key'],
    ['inArray', 'rows (Array) in leaks.cjs › element'],
    ['inGlobal', 'globalThis › registry (Array) › element'],
    ['inExports', 'exports (Object) in leaks.cjs › exported (Array) › element'],
    ['inField', 'store (Store) in leaks.cjs › items (Array) › element'],
    ['inPrivateField', 'store (Store) in leaks.cjs › #hidden (Array) › element'],
    ['inBuffers', 'files (Map) in leaks.cjs › value'],
    ['inDictionary', 'sessions (Object) in leaks.cjs › value'],
    ['inFastObject', 'fewSessions (Object) in leaks.cjs › value (Array) › element'],
    ['inList', 'log (Object) in leaks.cjs › before × many › entry'],
    ['inLongerList', 'chain (Object) in leaks.cjs › (link (Array) › element) × many › entry'],
    ['inLongList', 'newest (Object) in leaks.cjs › before × many'],
    ['inString', 'text in leaks.cjs'],
    [
      'inListener',
      'bus (EventEmitter) in leaks.cjs › _events › stockMoved (Array) › element (Function) › payload (Array) in leaks.cjs',
    ],
    ['onProcess', 'process › _events › reload (Array) › element (Function) › bound value'],
    ['inTimer', "a timer's callback › payload (Array) in leaks.cjs"],
    ['inReaction', 'never (Promise) in leaks.cjs › then › payload (Array) in leaks.cjs'],
    ['inLocal', 'a local variable (Array) of main in leaks.cjs › element'],
    ['behindWeakReferences', 'owners (Object) in leaks.cjs › deep › deeper › deepest (Array) › element'],
    ['asWeakMapValue', 'later (Array) in leaks.cjs › element › its value in a WeakMap'],
    ['inExport', 'shared (Map) in store.mjs › value'],
    ['inModuleVariable', 'unshared (Array) in store.mjs › element'],
    ['inWorker', 'jobs (Array) in leaks.mjs › element'],
    ['inCutOffWorker', 'jobs (Array) in leaks.mjs › element'],
  ])('%s is held by %s', (name, holder) => {
    expect(holders[name]).toBe(holder);
  });

  test('no key that came from data is saved', () => {
    expect(bytes).not.toMatch(/secret(-key-)?[\da-f]/);
  });

  test('without sources, a name that only a string literal gives is left out', async () => {
    const output = newOutput();
    await succeeded(runCli(runArguments(output, '--no-sources', 'leaks.cjs'), { cwd, env }));
    expect(holdersIn(output).inListener).toMatch(
      /^bus \(EventEmitter\) in leaks.cjs › _events › value \(Array\)/,
    );
  });
});

describe.runIf(platformHasAddon)('a service', () => {
  async function end(args: string[], signal: NodeJS.Signals, { toGroup = false } = {}) {
    const output = newOutput();
    const child = start(process.execPath, [cliPath, ...runArguments(output, ...args)], {
      cwd,
      env,
      detached: true,
    });
    await child.printed('ready');
    process.kill(toGroup ? -child.process.pid! : child.process.pid!, signal);
    const ending = await child.ended;
    return { ending: ending.signal ?? ending.code, stdout: ending.stdout, holder: holdersIn(output).upload };
  }

  test.each([
    ['idle', 'SIGINT', true],
    ['busy', 'SIGTERM', false],
  ] as const)('that is %s still dies of %s, and gets its holders', async (how, signal, toGroup) => {
    expect(await end(['service.cjs', how], signal, { toGroup })).toEqual({
      ending: signal,
      stdout: 'ready\n',
      holder: UPLOADS,
    });
  });

  test('that listens for the signal ends in its own way', async () => {
    expect(await end(['service.cjs', 'listening'], 'SIGTERM')).toEqual({
      ending: 7,
      stdout: 'ready\nexit\n',
      holder: UPLOADS,
    });
  });

  test('that is in a blocking call dies without waiting for it', async () => {
    expect(await end(['service.cjs', 'blocked'], 'SIGTERM')).toMatchObject({
      ending: 'SIGTERM',
      stdout: 'ready\n',
    });
  });

  test('does not run a worker that starts after the signal', async () => {
    const preloads = ['-r', './late-worker.cjs', '-r', registerPath];
    const child = start(process.execPath, [...preloads, '-e', 'require("./late-worker.cjs").start()'], {
      cwd,
      env: { PROFILER_MEMORY: '1', PROFILER_HOLDERS: '1', PROFILER_OUTPUT: newOutput() },
    });
    await child.printed('ready');
    child.process.kill('SIGTERM');
    child.process.stdin.write('go');
    expect(await child.ended).toMatchObject({ signal: 'SIGTERM', stdout: 'ready\n' });
  });

  test('that kills itself runs no further', async () => {
    const ending = await runCli(runArguments(newOutput(), 'service.cjs', 'suicidal'), { cwd, env });
    expect(ending).toMatchObject({ signal: 'SIGTERM', stdout: '' });
  });

  test('gets its holders when --for is up', async () => {
    const { holder } = await end(['--for', '2s', 'service.cjs', 'idle', '2000'], 'SIGTERM');
    expect(holder).toBe(UPLOADS);
  });

  test('gets none with --no-holders', async () => {
    expect((await end(['--no-holders', 'service.cjs', 'listening'], 'SIGTERM')).holder).toBeNull();
  });

  test.each([
    ['', null],
    ['1', UPLOADS],
  ])('under register with PROFILER_HOLDERS=%j gets %s', async (asked, holder) => {
    const output = newOutput();
    const child = start(process.execPath, ['-r', registerPath, 'service.cjs', 'listening'], {
      cwd,
      env: { ...env, PROFILER_MEMORY: '1', PROFILER_HOLDERS: asked, PROFILER_OUTPUT: output },
    });
    await child.printed('ready');
    child.process.kill('SIGTERM');
    await child.ended;
    expect(holdersIn(output).upload).toBe(holder);
  });
});

describe.runIf(platformHasAddon)('on request', () => {
  test('a snapshot finds what a running function holds, and the search keeps to its limits', async () => {
    const folder = tempFolder();
    await succeeded(runNode(['on-request.cjs', indexPath, folder], { cwd }));
    expect(holdersIn(join(folder, 'snapshot.prof')).fill).toBe(
      'a local variable (Array) of work in on-request.cjs › element',
    );
    const [{ notices }] = loadProfileData([join(folder, 'limits.prof')]).streams;
    expect(notices.map((text) => /stopped at its limit of (.*),/.exec(text)?.[1]).filter(Boolean)).toEqual([
      '0 s',
      '1 MB',
    ]);
  });

  test('holders need memory', async () => {
    const { stderr } = await runNode([
      '-e',
      `require(${JSON.stringify(indexPath)}).startSampling({ holders: true })`,
    ]);
    expect(stderr).toContain('so memory must be sampled too');
  });
});
