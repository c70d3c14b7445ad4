import { join } from 'node:path';
import { runCli, succeeded } from '../support/children';
import { readCalls, runCliUnreported } from '../support/reports';

const runnerWith =
  (runCommand: typeof runCli) =>
  (cwd: string, targets: readonly string[], nodeArgs: readonly string[], env = {}) => {
    const flags = targets.flatMap((target) => ['--track', target]);
    return succeeded(
      runCommand(['run', '-o', 'out.prof', ...flags, '--', 'node', ...nodeArgs], { cwd, env }),
    );
  };

/** Runs Node with these targets tracked. */
export const runTracked = runnerWith(runCliUnreported);
/** The same, with the report at the end. */
export const runTrackedAndReport = runnerWith(runCli);

export function callsIn(cwd: string) {
  const { names, notices } = readCalls(join(cwd, 'out.prof'));
  return {
    names,
    counts: Object.fromEntries(names.map(({ name, count }) => [name, count])),
    untracked: notices.filter(({ code }) => code === 'target').map(({ message }) => message),
  };
}
