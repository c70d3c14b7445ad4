import { CallFlag, RecordType, WEIGHT_UNIT } from '../profile/records';
import type { EngineRecording } from '../sampling/engine';
import { ByteWriter } from '../wire/byte-writer';
import type { Call, TrackedName } from './call';
import { now } from './clock';
import type { DurationBatch } from './duration-batch';

/** When the stream began, on the clock of `now`. Of a few readings the quickest is used, as it was not interrupted. */
function startOf(stream: EngineRecording): number {
  let best = { start: 0, took: Infinity };
  for (let tries = 0; tries < 4; tries++) {
    const before = now();
    const elapsed = stream.elapsedMillis();
    const took = now() - before;
    if (took < best.took) best = { start: before + took / 2 - elapsed, took };
  }
  return best.start;
}

/**
 * Encodes tracked calls as the records of docs/internals/format.md, and appends them to one stream. For a recording that rotates,
 * that stream is the part that was current when this object was made.
 */
export class CallRecords {
  readonly startedAt: number;
  readonly #part: number;
  readonly #records = new ByteWriter();
  readonly #body = new ByteWriter();
  readonly #calls = new ByteWriter();
  /** By name id - 1: the number of open calls that the stream was last told of. */
  readonly #open: number[] = [];
  readonly #writtenTexts = new Set<string>();

  constructor(private readonly stream: EngineRecording) {
    // The part is read before its start. If the recording rotates between the two, `send` then fails.
    this.#part = stream.part();
    this.startedAt = startOf(stream);
  }

  /** Whether the recording has rotated to a later part. */
  get isOver(): boolean {
    return this.stream.part() !== this.#part;
  }

  /** Defines new names, and updates the counts of open calls. Call it before writing any record that uses a name. */
  names(names: readonly TrackedName[]): void {
    for (const { text } of names.slice(this.#open.length)) {
      this.#record(RecordType.callName, this.#body.text(text));
      this.#open.push(0);
    }
    names.forEach(({ id, open }, index) => {
      if (open !== this.#open[index]) this.#body.uint(id).uint((this.#open[index] = open));
    });
    if (this.#body.length > 0) this.#record(RecordType.openCalls, this.#body);
  }

  durations(name: TrackedName, batch: DurationBatch): void {
    const body = this.#body.uint(name.id).uint(Math.min(batch.total, Number.MAX_SAFE_INTEGER));
    body.uint(batch.shortest).uint(batch.longest);
    let last = 0;
    for (const key of batch.keys()) {
      body.uint(key - last).uint(batch.countOf(key));
      last = key;
    }
    this.#record(RecordType.durations, body);
  }

  /** Writes a call's row. If the call has ended and `weight` is above 0, its waits are written too. */
  call(call: Call, weight: number, isCaptured = false, waits = call.waits): void {
    const start = Math.floor(this.#micros(call.start));
    const isClocked = weight > 0 && !call.isOpen;
    const flags =
      (call.isOpen ? 0 : CallFlag.ended) +
      (isClocked ? CallFlag.clocked : 0) +
      (isCaptured ? CallFlag.captured : 0);
    const out = this.#calls.uint(flags).uint(call.id).uint(call.name.id);
    out.uint(call.parentId).uint(call.depth).int(start);
    if (!call.isOpen) out.uint(Math.ceil(this.#micros(call.end)) - start).uint(call.duration);
    if (!isClocked) return;

    const { times = [], resumptions = [] } = waits ?? {};
    out.uint(Math.round(weight * WEIGHT_UNIT)).uint(times.length / 2);
    // A wait's start is rounded up and its end down, so that the waits never add up to more than the call.
    for (let index = 0, last = start; index < times.length; index++) {
      const time = (index % 2 === 0 ? Math.ceil : Math.floor)(this.#micros(times[index]));
      out.uint(time - last);
      last = time;
    }
    out.uint(resumptions.length / 3);
    for (const value of resumptions) out.uint(value);
  }

  /** Writes nothing if the stream already has this text. */
  ownFolder(path: string): void {
    if (this.#isNew(path)) this.#record(RecordType.ownFolder, this.#body.text(path));
  }

  /** Writes nothing if the stream already has this text. */
  notice(text: string): void {
    const time = Math.max(0, Math.round(this.#micros(now())));
    if (this.#isNew(text)) this.#record(RecordType.notice, this.#body.uint(time).text(text));
  }

  /**
   * Appends the records that `write` makes. If `write` throws, its half-written record is dropped, as it would damage
   * the file. Returns false, having appended nothing, if the part is over.
   */
  send(write: () => void): boolean {
    let isSent = true;
    try {
      write();
      if (this.#calls.length > 0) this.#record(RecordType.calls, this.#calls);
    } finally {
      this.#body.take();
      this.#calls.take();
      if (this.#records.length > 0) isSent = this.stream.append(this.#records.take(), this.#part);
    }
    return isSent;
  }

  #isNew(text: string): boolean {
    return this.#writtenTexts.size < this.#writtenTexts.add(text).size;
  }

  #micros(time: number): number {
    return (time - this.startedAt) * 1000;
  }

  #record(type: number, body: ByteWriter): void {
    this.#records.record(type, body.take());
  }
}
