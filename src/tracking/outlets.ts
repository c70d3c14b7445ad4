import { causeOf, say } from '../base/messages';
import type { RunningRecording } from '../sampling/running';
import type { Call, TrackedName } from './call';
import type { DurationBatch } from './duration-batch';
import type { Names } from './names';
import { takeNotices } from './notices';
import { DirectOutlet, type Outlet } from './outlet';
import type { Thread } from './thread';
import { UntilOutlet } from './until-outlet';

/** Gathers what has happened since the last flush, and hands it to every recording. */
export class Outlets {
  /** Calls that have ended and are due a row. */
  readonly ended: Call[] = [];
  readonly #all = new Map<RunningRecording, Outlet>();
  #conditional: UntilOutlet[] = [];

  constructor(
    private readonly thread: Thread,
    private readonly names: Names,
    private readonly ownFolders: ReadonlySet<string>,
  ) {}

  get size(): number {
    return this.#all.size;
  }

  get conditional(): readonly UntilOutlet[] {
    return this.#conditional;
  }

  /** Until the first of the recordings is due to be cut. */
  get millisToRotation(): number {
    return Math.min(...Array.from(this.#all.keys(), ({ stream }) => stream.millisToRotation()));
  }

  add(recording: RunningRecording): void {
    const outlet = recording.until === undefined ? new DirectOutlet(recording) : new UntilOutlet(recording);
    this.#all.set(recording, outlet);
    this.#onChange();
  }

  remove(recording: RunningRecording): void {
    this.#all.delete(recording);
    this.#onChange();
  }

  save(recording: RunningRecording): void {
    guarded(() => this.#all.get(recording)?.save());
  }

  flush(): void {
    const { thread, names } = this;
    for (let call = thread.current; call; call = call.parent) if (call.isOpen) thread.announce(call);
    const calls = this.ended.splice(0);
    for (const call of thread.unannounced) {
      call.isKept = true;
      call.escape();
      call.linkToParent();
      calls.push(call);
    }
    thread.unannounced.clear();

    const batches: [TrackedName, DurationBatch][] = [];
    for (const name of names.all) {
      for (const batch of name.takeBatches()) batches.push([name, batch]);
      calls.push(...name.takeSlowest());
    }
    const notices = takeNotices(thread, names);
    const news = { names: names.all, batches, calls, notices, ownFolders: this.ownFolders };
    let hasNewPart = false;
    for (const outlet of this.#all.values()) guarded(() => outlet.take(news) && (hasNewPart = true));
    for (const call of calls) if (!call.isOpen) call.waits = undefined;
    if (!hasNewPart) return;
    // A part opens alone, so it needs its own slowest calls, and rows for the calls that are still open.
    thread.joins++;
    for (const name of names.all) name.forgetDurations();
  }

  #onChange(): void {
    this.#conditional = [...this.#all.values()].filter((outlet) => outlet instanceof UntilOutlet);
    this.names.rewatch();
  }
}

let hasWarned = false;

/** An error thrown from an async hook would end the host. */
export function guarded(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!hasWarned) say(`Some tracked calls could not be saved (${causeOf(error)}).`);
    hasWarned = true;
  }
}
