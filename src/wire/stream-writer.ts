import { randomBytes } from 'node:crypto';
import {
  AWAITING_FLAG,
  FunctionKind,
  type MapStatus,
  type Precision,
  type RecordedPosition,
  RecordType,
  SampleHead,
  type SampleKind,
  ThreadState,
  type Usage,
  USAGE_FIELDS,
} from '../profile/records';
import { ByteWriter } from './byte-writer';
import { encodeChunk, STREAM_ID_BYTES } from './chunk';

interface ScriptRecord {
  readonly name: string;
  readonly sourceUrl?: string;
  readonly lineOffset?: number;
  readonly columnOffset?: number;
  readonly isEval?: boolean;
  /** The id of the function that ran `eval`. */
  readonly evalFunction?: number;
}

interface FunctionRecord {
  readonly name: string;
  /** JavaScript by default. */
  readonly kind?: FunctionKind;
  readonly script?: number;
  readonly start?: RecordedPosition;
  readonly end?: RecordedPosition;
  readonly library?: string;
}

interface FrameRecord {
  readonly function: number;
  readonly precision: Precision;
  readonly position?: RecordedPosition;
  readonly awaiting?: boolean;
}

interface SampleRecord {
  readonly kind: SampleKind;
  readonly timeMicros: number;
  /** Unknown by default. */
  readonly state?: ThreadState;
  readonly stack?: number;
  readonly weight?: number;
  readonly spanMicros?: number;
  readonly context?: number;
  readonly newTurn?: boolean;
  /** An id from `labels()`. */
  readonly labelSet?: number;
}

/** All the records of one script, in a form that any stream can take. */
export interface ScriptCopy {
  /** The script's own record comes first. The others lack the script's id, with which they begin in a stream. */
  readonly records: readonly { readonly type: number; readonly body: Uint8Array }[];
  readonly bytes: number;
}

/** Writes one stream of docs/internals/format.md. Methods that define something return its id. */
export class StreamWriter {
  readonly #streamId: Uint8Array;
  readonly #payload = new ByteWriter();
  readonly #body = new ByteWriter();
  readonly #stackRuns = new ByteWriter();
  readonly #samples = new ByteWriter();
  readonly #stackIds = new Map<string, number>();
  #chunks = 0;
  #scripts = 0;
  #functions = 0;
  #frames = 0;
  #labelSets = 0;
  #spanNames = 0;
  #lastSampleMicros = 0;
  #copied: ScriptCopy['records'][number][] | undefined;
  /** The bytes of the scripts that `copyingScript` and `repeatScript` wrote. */
  scriptBytes = 0;

  /** `description` is the stream record's JSON. */
  constructor(description: string, streamId: Uint8Array = randomBytes(STREAM_ID_BYTES)) {
    this.#streamId = streamId;
    this.#record(RecordType.stream, this.#body.text(description));
  }

  get stackCount(): number {
    return this.#stackIds.size;
  }

  /** Runs `write`, which must write one script and only records about it, and return its id. */
  copyingScript(write: () => number): { id: number; copy: ScriptCopy } {
    const written: ScriptCopy['records'][number][] = (this.#copied = []);
    try {
      const id = write();
      const idBytes = new ByteWriter().uint(id).length;
      const records = written.map(({ type, body }, index) => ({
        type,
        body: body.subarray(index && idBytes),
      }));
      const bytes = records.reduce((sum, { body }) => sum + body.length, 0);
      this.scriptBytes += bytes;
      return { id, copy: { records, bytes } };
    } finally {
      this.#copied = undefined;
    }
  }

  /** Writes a script that another stream had. Returns its id in this one. */
  repeatScript({ records: [script, ...rest], bytes }: ScriptCopy): number {
    const id = ++this.#scripts;
    const idBytes = new ByteWriter().uint(id).take();
    this.copy(script.type, script.body);
    for (const { type, body } of rest) {
      this.#payload.uint(type).uint(idBytes.length + body.length);
      this.#payload.bytes(idBytes).bytes(body);
    }
    this.scriptBytes += bytes;
    return id;
  }

  script(script: ScriptRecord): number {
    const body = this.#body.text(script.name).text(script.sourceUrl ?? '');
    body.int(script.lineOffset ?? 0).int(script.columnOffset ?? 0);
    this.#record(RecordType.script, body.uint(script.isEval ? 1 : 0).uint(script.evalFunction ?? 0));
    return ++this.#scripts;
  }

  source(script: number, text: string): void {
    this.#record(RecordType.source, this.#body.uint(script).text(text));
  }

  lines(script: number, lengths: Iterable<number>): void {
    this.#body.uint(script);
    for (const length of lengths) this.#body.uint(length);
    this.#record(RecordType.lines, this.#body);
  }

  sourceMap(script: number, status: MapStatus, location: string, content: string): void {
    this.#record(RecordType.sourceMap, this.#body.uint(script).uint(status).text(location).text(content));
  }

  original(script: number, entry: string, text: string): void {
    this.#record(RecordType.original, this.#body.uint(script).text(entry).text(text));
  }

  /** Says that a limit kept part of a script out of the stream. `what` holds flags of `LeftOut`. */
  leftOut(script: number, what: number, hash: number): void {
    this.#record(RecordType.leftOut, this.#body.uint(script).uint(what).uint(hash));
  }

  /** Says that the script's file has lines of other lengths. `flags` are those of `OnDisk`. */
  onDisk(script: number, flags: number, lengths: Iterable<number>): void {
    this.#body.uint(script).uint(flags);
    for (const length of lengths) this.#body.uint(length);
    this.#record(RecordType.onDisk, this.#body);
  }

  function(record: FunctionRecord): number {
    const body = this.#body.uint(record.kind ?? FunctionKind.javascript).uint(record.script ?? 0);
    body.text(record.name).position(record.start).position(record.end);
    this.#record(RecordType.function, body.text(record.library ?? ''));
    return ++this.#functions;
  }

  frame(frame: FrameRecord): number {
    const flags = frame.precision + (frame.awaiting ? AWAITING_FLAG : 0);
    this.#record(RecordType.frame, this.#body.uint(frame.function).uint(flags).position(frame.position));
    return ++this.#frames;
  }

  labels(pairs: Iterable<readonly [key: string, value: string]>): number {
    for (const [key, value] of pairs) this.#body.text(key).text(value);
    this.#record(RecordType.labels, this.#body);
    return ++this.#labelSets;
  }

  /** A label set that adds a span to another, or to none if that is 0. `ids` are the trace's 16 bytes and the span's 8. */
  span(labelSet: number, name: string, ids: Uint8Array): number {
    this.#record(RecordType.spanName, this.#body.text(name));
    this.#record(RecordType.span, this.#body.uint(labelSet).uint(++this.#spanNames).bytes(ids));
    return ++this.#labelSets;
  }

  /** The stack that adds `frame` under `parent`, which is 0 at a root. The same pair gives the same id. */
  stack(parent: number, frame: number): number {
    const key = `${parent} ${frame}`;
    let id = this.#stackIds.get(key);
    if (id === undefined) {
      id = this.#stackIds.size + 1;
      this.#stackIds.set(key, id);
      this.#stackRuns.uint(parent).uint(1).uint(frame);
    }
    return id;
  }

  /** Adds a sample. Its times are rounded to whole microseconds. */
  sample(sample: SampleRecord): void {
    const { kind, state = ThreadState.unknown, stack = 0, weight = 1, spanMicros = 0, context = 0 } = sample;
    const timeMicros = Math.round(sample.timeMicros);
    const hasWeight = weight !== 1 || spanMicros !== 0;
    const flags =
      (hasWeight ? SampleHead.hasWeight : 0) +
      (context ? SampleHead.hasContext : 0) +
      (sample.newTurn ? SampleHead.newTurn : 0) +
      (sample.labelSet ? SampleHead.hasLabels : 0);
    this.#samples.uint(kind + SampleHead.stateUnit * state + flags);
    this.#samples.int(timeMicros - this.#lastSampleMicros).uint(stack);
    if (hasWeight) this.#samples.uint(weight).uint(Math.round(spanMicros));
    if (context) this.#samples.uint(context);
    if (sample.labelSet) this.#samples.uint(sample.labelSet);
    this.#lastSampleMicros = timeMicros;
  }

  usage(usage: Usage): void {
    for (const field of USAGE_FIELDS) this.#body.uint(Math.round(usage[field]));
    if (usage.longestPauseMicros !== undefined) this.#body.uint(Math.round(usage.longestPauseMicros));
    this.#record(RecordType.usage, this.#body);
  }

  notice(timeMicros: number, text: string): void {
    this.#record(RecordType.notice, this.#body.uint(Math.round(timeMicros)).text(text));
  }

  /** Writes a record whose body is already encoded. If it is from another stream, the ids in it are not changed. */
  copy(type: number, body: Uint8Array): void {
    this.#copied?.push({ type, body: new Uint8Array(body) });
    this.#payload.record(type, body);
  }

  /** Writes records that are already encoded, each with its type and length. */
  append(records: Uint8Array): void {
    this.#payload.bytes(records);
  }

  end(timeMicros: number): void {
    this.recordBatches();
    this.#record(RecordType.end, this.#body.uint(Math.round(timeMicros)));
  }

  /** Everything since the last flush as one chunk, or no bytes if there is nothing new. */
  flush(): Uint8Array {
    this.recordBatches();
    if (this.#payload.length === 0) return new Uint8Array();
    return encodeChunk(this.#streamId, this.#chunks++, this.#payload.take());
  }

  /** Stacks and samples are gathered between flushes, and each kind is written as one record. */
  recordBatches(): void {
    if (this.#stackRuns.length > 0) this.#record(RecordType.stacks, this.#stackRuns);
    if (this.#samples.length > 0) this.#record(RecordType.samples, this.#samples);
  }

  #record(type: number, body: ByteWriter): void {
    this.copy(type, body.take());
  }
}
