import type { CallComparison } from '../analysis/calls/comparison';
import { type Finding, type FindingOptions, type Findings, findingsOf } from '../analysis/findings/findings';
import { collectionRemarks } from '../analysis/memory/collection-summary';
import { percent } from '../base/numbers';
import { limitsOf, onlyWaitsForPool } from './bottleneck';
import type { Scope } from './reader';

/** Slow calls include some that only stood behind others. Their few samples give small findings, which are not to blame. */
const SMALLEST_BESIDE_HELD_UP = 0.05;
/** A thread that is busy for less than this share of the time is not what holds the run up. */
const MOSTLY_IDLE_UNDER = 0.5;

function countWorthShowing(findings: readonly Finding[], { mostlyWaited, chosen }: CallComparison): number {
  if (mostlyWaited) return 0;
  const firstSmall = findings.findIndex(({ site }) => site.fraction < SMALLEST_BESIDE_HELD_UP);
  return chosen.waiting?.mostly.heldUp && firstSmall > 0 ? firstSmall : findings.length;
}

/** Says so, if the findings are shares of so little time that they are not why the run takes as long as it does. */
function withIdleRemark(scope: Scope, found: Findings): Findings {
  const { clock, filteredOut, memoryMetric } = scope.selection;
  if (clock !== 'wall' || filteredOut !== null || memoryMetric) return found;
  const limits = limitsOf(scope);
  const busy = limits.bottleneck?.busyFraction ?? 1;
  if (busy >= MOSTLY_IDLE_UNDER) return found;
  const isForPool = onlyWaitsForPool(limits);
  const consequence = isForPool
    ? "its own costs hardly matter. --clock cpu ranks them with the pool's"
    : 'these findings save CPU, but are not what holds the run up';
  const message = `The thread is busy for only ${percent(busy)} of the time, so ${consequence}.`;
  return {
    ...found,
    remarks: [
      { code: 'mostly-idle', message, fraction: busy },
      ...found.remarks.filter(({ code }) => code !== 'blocked'),
    ],
    ...(isForPool && { worthShowing: 0 }),
  };
}

export function judgedFindings(whole: Scope, { top, nodeFrames }: FindingOptions): Findings {
  const { startUp, serving: scope } = whole.apart;
  const { shown, costs } = scope.tablesForFindings;
  const { findings, remarks } = findingsOf(shown, { top, nodeFrames }, scope.findText, costs);
  const found = {
    findings,
    remarks: [...collectionRemarks(scope.collections, scope.selection), ...remarks],
    ...(startUp && { startup: startUp }),
  };
  const { comparison } = scope;
  return comparison
    ? { ...found, worthShowing: countWorthShowing(found.findings, comparison) }
    : withIdleRemark(whole, found);
}
