// When the debugger of a cluster's primary opens, Node sends SIGUSR1 on to all its workers, with none of our checks.
// So the workers are injected first and told to ignore that signal, and the primary is signalled only if all will.
import { isHidden, processTreesOf, statusOf, variableOf } from '../processes';

/** A process whose variables we may not read could be one too. */
export function mayBeClusterWorker(pid: number): boolean {
  return variableOf(pid, 'NODE_UNIQUE_ID') !== undefined || isHidden(pid);
}

export function clusterWorkersOf(primary: number): number[] {
  const [tree] = processTreesOf([primary]);
  return tree.filter((pid) => statusOf(pid)?.parent === primary && mayBeClusterWorker(pid));
}
