import { causeOf, say } from '../base/messages';
import type { RunningRecording } from '../sampling/running';
import type { Call, TrackedName } from './call';
import type { DurationBatch } from './duration-batch';
import type { Names } from './names';
import { takeNotices } from './notices';
import { DirectCallWriter, type CallWriter } from './call-writer';
import type { Thread } from './thread';
import { ConditionalCallWriter } from './conditional-call-writer';

/** Gathers what has happened since the last flush, and hands it to every recording. */
export class CallWriters {
  /** Calls that have ended since the last flush, and must get a row. */
  readonly ended: Call[] = [];
  readonly #all = new Map<RunningRecording, CallWriter>();
  #conditional: ConditionalCallWriter[] = [];

  constructor(
    private readonly thread: Thread,
    private readonly names: Names,
    private readonly ownFolders: ReadonlySet<string>,
  ) {}

  get size(): number {
    return this.#all.size;
  }

  get conditional(): readonly ConditionalCallWriter[] {
    return this.#conditional;
  }

  /** The time until the next rotation of any recording. */
  get millisToRotation(): number {
    return Math.min(...Array.from(this.#all.keys(), ({ stream }) => stream.millisToRotation()));
  }

  add(recording: RunningRecording): void {
    const writer =
      recording.until === undefined ? new DirectCallWriter(recording) : new ConditionalCallWriter(recording);
    this.#all.set(recording, writer);
    this.#onChange();
  }

  remove(recording: RunningRecording): void {
    this.#all.delete(recording);
    this.#onChange();
  }

  save(recording: RunningRecording): void {
    withoutThrowing(() => this.#all.get(recording)?.save());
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
    const flushed = { names: names.all, batches, calls, notices, ownFolders: this.ownFolders };
    let hasNewPart = false;
    for (const writer of this.#all.values())
      withoutThrowing(() => writer.take(flushed) && (hasNewPart = true));
    for (const call of calls) if (!call.isOpen) call.waits = undefined;
    if (!hasNewPart) return;
    // Each part can be read alone. So the new part needs its own slowest calls, and rows for the calls still open.
    thread.joins++;
    for (const name of names.all) name.forgetDurations();
  }

  #onChange(): void {
    this.#conditional = [...this.#all.values()].filter((writer) => writer instanceof ConditionalCallWriter);
    this.names.rewatch();
  }
}

let hasWarned = false;

/** Runs `work`, and turns its first failure into a warning. An error thrown from an async hook would end the host. */
export function withoutThrowing(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!hasWarned) say(`Some tracked calls could not be saved (${causeOf(error)}).`);
    hasWarned = true;
  }
}
