import type { CallComparison } from '../analysis/calls/comparison';
import { type Finding, type FindingOptions, type Findings, findingsOf } from '../analysis/findings/findings';
import { collectionRemarks } from '../analysis/memory/collection-summary';
import type { Scope } from './reader';

/** Slow calls include some that only stood behind others. Their few samples give small findings, which are not to blame. */
const SMALLEST_BESIDE_HELD_UP = 0.05;

function countWorthShowing(findings: readonly Finding[], { mostlyWaited, chosen }: CallComparison): number {
  if (mostlyWaited) return 0;
  const firstSmall = findings.findIndex(({ site }) => site.fraction < SMALLEST_BESIDE_HELD_UP);
  return chosen.waiting?.mostly.heldUp && firstSmall > 0 ? firstSmall : findings.length;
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
  return comparison ? { ...found, worthShowing: countWorthShowing(found.findings, comparison) } : found;
}
