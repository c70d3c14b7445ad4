import { setMaxListeners } from 'node:events';
import { capture } from './capture';
import { explainEmptyTree, type InjectionPlan, Injector } from './inject/injector';
import { isInStandby, processTreesOf, statusOf } from './processes';
import type { CaptureRequest } from './protocol';
import { cannotAttach, explain, type AttachFailure } from './failures';

export interface AttachmentPlan {
  readonly pids: readonly number[];
  readonly request: CaptureRequest;
  /** How long to sample. It may be Infinity if `longestCaptureMillis` is set. */
  readonly millis: number;
  /** A capture's tables grow in both processes while it lasts, so after this long a new capture replaces it. */
  readonly longestCaptureMillis?: number;
  /** Set if the engine is to be loaded into Node processes that do not stand by. */
  readonly injection?: InjectionPlan;
  /** Called for a process that begins to be sampled after `start`. */
  onJoin(pid: number): void;
  /** `capture` is the same object for all the chunks of one capture. */
  onChunk(chunk: Buffer, capture: { readonly isOver: boolean }): void;
  onFailure(message: string): void;
}

const SEARCH_EVERY_MS = 1000;
/** Under npx one Ctrl+C arrives twice, from the terminal and from npx. Stops within this time count as one. */
const REPEATED_SIGNAL_MS = 500;

/** Samples the given processes and their descendants that are in standby, including those that start meanwhile. */
export class Attachment {
  /** Whether any process refused or fell silent, among those in standby and those that were asked for by id. */
  hasFailures = false;
  readonly #stop = new AbortController();
  readonly #abandon = new AbortController();
  readonly #sampled = new Set<number>();
  /** The processes that a search skips: those being sampled, and living ones that need not be tried again. */
  readonly #known = new Set<number>();
  readonly #following = new Set<Promise<void>>();
  readonly #injector: Injector | undefined;
  #injecting: Promise<void> | undefined;
  #roots: number[] = [];
  #endsAt: number | undefined;
  #stoppedAt: number | undefined;

  constructor(private readonly plan: AttachmentPlan) {
    setMaxListeners(0, this.#stop.signal, this.#abandon.signal);
    this.#injector = plan.injection && new Injector(plan.injection, this.#stop.signal);
  }

  /** The processes that are being sampled now. */
  get pids(): number[] {
    return [...this.#sampled].sort((a, b) => a - b);
  }

  /** Resolves with the processes that answered. Throws if there are none, unless it was stopped first. */
  async start(): Promise<number[]> {
    if (process.platform !== 'linux') {
      throw cannotAttach('Attaching needs Linux. Here, start the program under `profiler run --for 10s`.');
    }
    this.#roots = [...new Set(this.plan.pids.map((pid) => statusOf(pid)?.pid ?? pid))];
    const existed = new Set(this.#roots.filter((pid) => statusOf(pid)));
    const wholeTrees = processTreesOf(this.#roots);
    const refusals = await this.#injector?.injectAmong([...new Set(wholeTrees.flat())], { isFirst: true });
    const messages = [...(refusals?.values() ?? [])];
    const trees = wholeTrees.map((tree) => tree.filter(isInStandby));
    this.#roots.forEach((pid, index) => {
      const isExplained = wholeTrees[index].some((one) => refusals?.has(one));
      if (trees[index].length === 0 && !isExplained && !this.#stop.signal.aborted)
        messages.push(this.#explainEmpty(pid, existed.has(pid)));
    });
    const pids = [...new Set(trees.flat())];
    const failures = await Promise.all(pids.map((pid) => this.#follow(pid)));
    messages.push(...failures.flatMap((failure, index) => (failure ? explain(failure, pids[index]) : [])));
    this.#endsAt = performance.now() + this.plan.millis;
    const answered = pids.filter((_, index) => !failures[index]);
    const last = answered.length === 0 ? messages.pop() : undefined;
    this.hasFailures ||= messages.length > 0;
    for (const message of messages) this.plan.onFailure(message);
    if (last) throw cannotAttach(last);
    return this.#stop.signal.aborted ? [] : answered;
  }

  /** Resolves when the time is up, it is stopped, or no process is left. */
  async finished(): Promise<void> {
    const searching = setInterval(() => this.#search(), SEARCH_EVERY_MS);
    while (this.#following.size > 0) await Promise.all(this.#following);
    clearInterval(searching);
    this.#stop.abort();
    await this.#injecting;
  }

  /** The first call asks each process to end its capture and send the rest. A later call hangs up without waiting. */
  stop(): void {
    this.#stoppedAt ??= performance.now();
    this.#stop.abort();
    if (performance.now() - this.#stoppedAt > REPEATED_SIGNAL_MS) this.#abandon.abort();
  }

  get #millisLeft(): number {
    if (this.#stop.signal.aborted) return 0;
    return this.#endsAt === undefined ? this.plan.millis : this.#endsAt - performance.now();
  }

  #explainEmpty(pid: number, existed: boolean): string {
    if (!statusOf(pid)) return explain(existed ? 'ended' : 'absent', pid);
    return this.#injector ? explainEmptyTree(pid) : explain('unprepared', pid);
  }

  /** Injects the descendants that have started since the last search. The next search then finds them in standby. */
  #injectNewcomers(living: number[]): void {
    this.#injecting ??= this.#injector?.injectAmong(living, { isFirst: false }).then((refusals) => {
      this.#injecting = undefined;
      this.hasFailures ||= refusals.size > 0;
      for (const message of refusals.values()) this.plan.onFailure(message);
    });
  }

  /** Starts sampling the descendants that have entered standby since the last search. */
  #search(): void {
    if (this.#millisLeft <= 0) return;
    const living = new Set(processTreesOf(this.#roots).flat());
    this.#injectNewcomers([...living]);
    for (const pid of this.#known) if (!living.has(pid) && !this.#sampled.has(pid)) this.#known.delete(pid);
    for (const pid of living) {
      if (this.#known.has(pid) || !isInStandby(pid)) continue;
      void this.#follow(pid).then((failure) => {
        // A process that is starting answers 'off' until its first thread has joined.
        if (failure === 'off' || failure === 'ended') this.#known.delete(pid);
        else if (failure) this.#reportFailure(failure, pid);
        else if (this.#sampled.has(pid)) this.plan.onJoin(pid);
      });
    }
  }

  #reportFailure(failure: AttachFailure, pid: number): void {
    this.hasFailures ||= failure !== 'off' && failure !== 'ended';
    this.plan.onFailure(explain(failure, pid));
  }

  /** Samples a process. Resolves with undefined once sampling has begun, or with the reason why it could not. */
  #follow(pid: number): Promise<AttachFailure | undefined> {
    this.#known.add(pid);
    return new Promise((answer) => {
      const following = this.#captureInTurn(pid, () => {
        this.#sampled.add(pid);
        answer(undefined);
      }).then((failure) => {
        this.#following.delete(following);
        if (!this.#sampled.delete(pid)) answer(failure);
        else if (failure) this.#reportFailure(failure, pid);
      });
      this.#following.add(following);
    });
  }

  /** Makes one capture after another, until the time is up or one fails. */
  async #captureInTurn(pid: number, onStart: () => void): Promise<AttachFailure | undefined> {
    const { request, longestCaptureMillis = Infinity } = this.plan;
    for (let left = this.#millisLeft; left > 0; left = this.#millisLeft) {
      const state = { isOver: false };
      const outcome = await capture(pid, {
        request,
        millis: Math.min(left, longestCaptureMillis),
        actsAsOwner: this.#injector !== undefined,
        stop: this.#stop.signal,
        abandon: this.#abandon.signal,
        onStart,
        onChunk: (chunk) => this.plan.onChunk(chunk, state),
        onThreadLeftOut: () => this.#reportFailure('unsampled', pid),
      });
      state.isOver = true;
      if (outcome !== 'done') return outcome;
      if (left <= longestCaptureMillis) break;
    }
    return undefined;
  }
}
