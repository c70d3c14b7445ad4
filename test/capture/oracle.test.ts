import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ThreadState } from '../../src/profile/records';
import { platformHasAddon } from '../support/paths';
import { inJavaScript, readSamples, runProgram, weightOf } from './stacks';

interface Caller {
  readonly position: string | null;
  readonly awaiting: boolean;
}
type Expected = Record<string, Caller[]>;

/** Error.stack lists awaiting callers last. A profile has them next to the function that they await. */
const awaitingLast = (callers: Caller[]) => [
  ...callers.filter((caller) => !caller.awaiting),
  ...callers.filter((caller) => caller.awaiting),
];

function expectEqualStacks(folder: string, expected: Expected): void {
  for (const [name, callers] of Object.entries(expected)) {
    const stacks = readSamples(join(folder, `${name}.prof`))
      .filter((sample) => sample.state === ThreadState.blocked)
      .map((sample) => inJavaScript(sample.frames()))
      .filter((frames) => frames[0]?.name === 'observe')
      .map((frames) => frames.slice(1).map(({ position, awaiting }) => ({ position, awaiting })));
    expect(stacks.length, name).toBeGreaterThan(0);
    for (const stack of stacks) expect(awaitingLast(stack), name).toEqual(callers);
  }
}

const hasMaglev = Boolean(Reflect.get(process.config.variables, 'v8_enable_maglev'));

describe.runIf(platformHasAddon)('the captured stack equals Error.stack', () => {
  const tiers: [string, string[]][] = [
    ['interpreter', ['--no-sparkplug', '--no-opt', '--no-maglev']],
    ['interpreter', ['--no-sparkplug', '--no-opt', '--no-maglev', '--interpreted-frames-native-stack']],
    ['baseline', ['--no-opt', '--no-maglev']],
    ['turbofan', ['--no-maglev', '--no-concurrent-osr', '--trace-osr']],
  ];
  if (hasMaglev)
    tiers.push([
      'maglev',
      ['--maglev', '--maglev-osr', '--no-osr-from-maglev', '--no-concurrent-osr', '--trace-osr'],
    ]);

  test.each(tiers)('in the %s tier, with %j', async (tier, flags) => {
    const { folder, printed, stdout } = await runProgram<Expected>(
      'tiers.cjs',
      [tier],
      ['--allow-natives-syntax', ...flags],
    );
    const isOptimized = tier === 'maglev' || tier === 'turbofan';
    expect(Object.keys(printed)).toHaveLength(isOptimized ? 18 : 17);
    if (isOptimized) expect(stdout).toMatch(/OSR - entry.*replaced/);
    expectEqualStacks(folder, printed);
  });

  test.each([[[]], [['--always-sparkplug']]])('with awaiting callers, with %j', async (flags) => {
    const { folder, printed } = await runProgram<Expected>('awaiting.cjs', [], flags);
    expect(Object.keys(printed)).toHaveLength(15);
    expect(printed.chain.filter((caller) => caller.awaiting)).toHaveLength(3);
    expectEqualStacks(folder, printed);
  });
});

// Over 500 samples fall in the copying, and a few in a hundred in its caller: no false alarm in 10^9 runs.
describe.runIf(platformHasAddon)('a slow path does not take the position of the code before it', () => {
  const commands = ['OptimizeFunctionOnNextCall', ...(hasMaglev ? ['OptimizeMaglevOnNextCall'] : [])];
  test.each(commands)('after %s', async (command) => {
    const flags = ['--allow-natives-syntax', '--no-use-osr', ...(hasMaglev ? ['--maglev'] : [])];
    const { folder } = await runProgram('slow-paths.cjs', [command], flags);
    const samples = readSamples(join(folder, 'out.prof')).filter(
      ({ state }) => state !== ThreadState.waitingForCpu,
    );
    const weightIn = (name: string, line = '') =>
      weightOf(
        samples.filter((sample) => {
          const [innermost] = inJavaScript(sample.frames());
          return innermost?.name === name && (innermost.position ?? '').startsWith(line);
        }),
      );
    expect(weightIn('grow')).toBeLessThan(0.25 * weightIn('append', '5:'));
  });
});
