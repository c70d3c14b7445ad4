// The one place that may skip a test for what a machine lacks.
import { spawnSync } from 'node:child_process';

const told = new Set<string>();

/**
 * Whether to run the tests that need something from the machine. With REQUIRE_TOOLS, which .ci/run sets, the answer
 * is always yes, and so they fail if it is missing.
 */
export function canUse(tool: string, isPresent: boolean): boolean {
  if (isPresent) return true;
  const isRequired = Boolean(process.env.REQUIRE_TOOLS);
  // Vitest only counts skipped tests, so this says why.
  const outcome = isRequired ? 'will fail' : 'are skipped';
  if (!told.has(tool)) process.stderr.write(`The tests that need ${tool} ${outcome}, as it is missing.\n`);
  told.add(tool);
  return isRequired;
}

/** The same for a program, which counts as present if this command succeeds. */
export function canRun(command: string, ...args: string[]): boolean {
  return canUse(`\`${[command, ...args].join(' ')}\``, spawnSync(command, args).status === 0);
}

/** For what a machine may rightly forbid, such as a sandbox inside a container. That skips the tests even in CI. */
export function isAllowed(action: string, hasWorked: boolean): boolean {
  if (!hasWorked) process.stderr.write(`The tests that ${action} are skipped, as this machine refuses.\n`);
  return hasWorked;
}
