// Loads the engine into the Node processes of some trees, one after another, as they may all share one debugger port.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { causeOf } from '../../base/messages';
import { isPackageManager } from '../../modes/whole-run/package-managers';
import { sideProcess } from '../../modes/side-process';
import { argumentsOf, birthOf, isHidden, isInStandby, statusOf, wasToldToStandBy } from '../processes';
import { clusterWorkersOf, mayBeClusterWorker } from './cluster';
import { nodeVersionOf } from './images';
import { type Order, type Outcome, Refused } from './order';
import { engineFor } from './orders';
import { explainRefusal } from './refusals';
import { mayHaveWorkers } from './workers';

export interface InjectionPlan {
  /** Whether to signal a process whose memory we may not read. */
  readonly mayBeUnchecked: boolean;
  /** Called before any of these processes is touched. */
  onInjecting(pids: readonly number[]): void;
}

/** A descendant that ends sooner than this is left alone. Its parent may well be reading its stderr. */
const LEAST_DESCENDANT_AGE_MS = 1000;
/** A cluster may replace its workers faster than we inject them. */
const MOST_TRIES_OF_PRIMARY = 4;

/** npm replaces its command line with a title such as "npm start". */
function isLauncher(pid: number): boolean {
  const [command, script] = argumentsOf(pid);
  return /^npm( |$)/.test(command) || isPackageManager(script);
}

async function injectApart(order: Order, stop: AbortSignal): Promise<Outcome> {
  const { args, options } = sideProcess('attach/inject/injector-main.js', [], /^$/);
  const child = spawn(process.execPath, [...args, JSON.stringify(order)], {
    ...options,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  let failure = 'our own process for it ended early';
  child.on('error', (error) => (failure = causeOf(error)));
  const askToStop = () => child.stdin.destroy();
  stop.addEventListener('abort', askToStop);
  try {
    for await (const line of createInterface(child.stdout)) return JSON.parse(line) as Outcome;
    return { refusal: 'failed', detail: failure };
  } finally {
    stop.removeEventListener('abort', askToStop);
    askToStop();
    (child.stdout as Socket).unref();
    child.unref();
  }
}

export class Injector {
  /** The living Node processes that have had their turn. */
  #tried = new Set<number>();

  constructor(
    private readonly plan: InjectionPlan,
    private readonly stop: AbortSignal,
  ) {}

  /**
   * Injects the Node processes that do not stand by and have not been tried. `tree` has each process before its
   * children. Resolves with a message for each that failed.
   */
  async injectAmong(
    tree: readonly number[],
    { isFirst }: { isFirst: boolean },
  ): Promise<Map<number, string>> {
    this.#tried = new Set(tree.filter((pid) => this.#tried.has(pid)));
    const isDue = (pid: number) => isFirst || birthOf(pid).ageMillis >= LEAST_DESCENDANT_AGE_MS;
    // A process that was injected earlier may have started workers since.
    const isWanted = (pid: number) =>
      !isInStandby(pid) || (isFirst && !wasToldToStandBy(pid) && mayHaveWorkers(pid));
    const waiting = tree.filter((pid) => !this.#tried.has(pid) && isDue(pid) && isWanted(pid));
    const targets = new Set(waiting.filter((pid) => !isLauncher(pid) && nodeVersionOf(pid) !== undefined));
    const isWorkerOfTarget = (pid: number) =>
      targets.has(statusOf(pid)?.parent ?? 0) && mayBeClusterWorker(pid);
    const visited = tree.filter((pid) => targets.has(pid) || isWorkerOfTarget(pid));
    if (visited.length > 0) this.plan.onInjecting(visited);

    const messages = new Map<number, string>();
    const shielded: number[] = [];
    const visit = async (pid: number, ignoresParent: boolean, tries = 1): Promise<void> => {
      if (this.stop.aborted) return;
      this.#tried.add(pid);
      const { refusal, detail, isShielded } = await this.#inject(pid, ignoresParent, shielded);
      if (isShielded) shielded.push(pid);
      if (refusal === 'cluster' && tries < MOST_TRIES_OF_PRIMARY) {
        // If only workers that were forked meanwhile are in the way, they get their turn first.
        const exposed = clusterWorkersOf(pid).filter((worker) => !shielded.includes(worker));
        if (!exposed.some((worker) => this.#tried.has(worker))) {
          for (const worker of exposed) await visit(worker, true);
          return visit(pid, ignoresParent, tries + 1);
        }
      }
      if (refusal && refusal !== 'ended') messages.set(pid, explainRefusal(refusal, pid, detail));
    };
    for (const pid of visited.reverse()) await visit(pid, isWorkerOfTarget(pid));
    return messages;
  }

  async #inject(pid: number, ignoresParent: boolean, shieldedChildren: number[]): Promise<Outcome> {
    try {
      const { startTick } = birthOf(pid);
      const nodeVersion = nodeVersionOf(pid);
      if (!nodeVersion) return { refusal: !statusOf(pid) ? 'ended' : isHidden(pid) ? 'hidden' : 'notNode' };
      const engine = { ...engineFor(pid, nodeVersion), ignoresParent, entersStandby: !isInStandby(pid) };
      const { mayBeUnchecked } = this.plan;
      return await injectApart(
        { pid, startTick, nodeVersion, engine, shieldedChildren, mayBeUnchecked },
        this.stop,
      );
    } catch (error) {
      if (error instanceof Refused) return { refusal: error.refusal, detail: error.detail };
      return { refusal: statusOf(pid) ? 'failed' : 'ended', detail: causeOf(error) };
    }
  }
}

/** Why a process that was asked for by id has nothing to sample, when no injection under it has failed. */
export function explainEmptyTree(pid: number): string {
  return explainRefusal(isHidden(pid) ? 'hidden' : 'notNode', pid);
}
