import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Stalls } from '../../src/analysis/stalls/stalls';
import { runCli, runNode, succeeded } from '../support/children';
import { linkedProject } from '../support/folders';
import { platformHasAddon } from '../support/paths';

test.runIf(platformHasAddon)('the stalls of a real server are those that it clocked', async () => {
  const cwd = linkedProject({ 'server.cjs': readFileSync(join(__dirname, 'programs/stalling-server.cjs')) });
  const env = { PROFILER_ROTATE: '1s', PROFILER_OUTPUT: 'profiles' };
  const { stdout } = await succeeded(runNode(['-r', 'profiler/register', 'server.cjs'], { cwd, env }));
  const { longestTurn, ...clocked } = JSON.parse(stdout) as { longestTurn: number } & Record<string, Clocked>;
  const { stalls } = JSON.parse(
    (await succeeded(runCli(['stalls', 'profiles', '--json'], { cwd }))).stdout,
  ) as Stalls;
  // A timer that began under another route may run in the same turn, so only the largest label counts.
  const during = (route: string) => stalls.filter(({ labels }) => labels.at(0)?.labels.route === route);

  const causes = {
    syncLoop: /^burn/,
    microtaskChain: /^burn/,
    childProcess: /^execSync/,
    manyCallbacks: /^burn/,
  };
  for (const [route, cause] of Object.entries(causes)) {
    const [[stall, ...others], { from, to }] = [during(route), clocked[route]];
    expect(others).toEqual([]);
    expect(stall.sites.map(({ text }) => text)).toContainEqual(expect.stringMatching(cause));
    expect(stall.atMostMs).toBeGreaterThanOrEqual(to - from - 1);
    // Two gaps add up to 30 ms less than once in a billion. A loaded machine may stretch the 200 ms, but not shorten them.
    expect(stall.ms).toBeGreaterThan(170);
    expect(Math.abs(stall.startedAt + stall.ms / 2 - (from + to) / 2)).toBeLessThan(stall.ms / 2);
  }
  expect(during('syncLoop')[0]).toMatchObject({ calls: [{ name: 'long' }], startUp: false });
  expect(during('childProcess')[0].states.blocked).toBeGreaterThan(100);
  expect(during('manyCallbacks')[0].shape).not.toBe('one');
  // A turn of the loop takes in parts of two of the server's steps.
  const { from, to } = clocked.shortTurns;
  const overlaps = stalls.map(
    ({ startedAt, ms }) => Math.min(to, startedAt + ms) - Math.max(from, startedAt),
  );
  expect(Math.max(...overlaps)).toBeLessThan(2 * longestTurn + 1);
  expect(stalls.filter(({ startUp }) => startUp)).toMatchObject([{ atMostMs: null }]);
});

interface Clocked {
  from: number;
  to: number;
}
