import type { LabelSet, SampleTable } from '../../profile/model';
import type { PoolWork } from '../../profile/pool';
import {
  AWAITING_FLAG,
  FIRST_SKIPPABLE_RECORD,
  FunctionKind,
  HELPER_FIELDS,
  MapStatus,
  POOL_FIELDS,
  type Precision,
  type RecordedPosition,
  RecordType,
  SIGNAL_DELAY_BINS,
  SURVIVOR_FIELDS,
  type Timing,
  type Usage,
  USAGE_FIELDS,
} from '../../profile/records';
import type { SourceReading } from '../../sources/types';
import { checkCount, damaged, LIMITS, tooNew } from '../refusals';
import { type ByteReader, type EncodedText, type RecordBody, recordsOf } from './byte-reader';
import { DecodedCalls } from './call-decoder';
import type { ChunkedStream } from './chunks';
import { readLabelSet } from './label-sets';
import { DecodedMemory } from './memory-decoder';
import { DecodedPool } from './pool-decoder';
import { SampleStore } from './sample-store';
import { decodeSamples, type SampleBatch } from './samples';
import { DecodedSpans } from './spans';
import { DecodedTests } from './test-decoder';

export interface DecodedScript {
  readonly name: string;
  readonly sourceUrl: string;
  readonly lineOffset: number;
  readonly columnOffset: number;
  readonly isEval: boolean;
  readonly evalFunction: number;
  source?: EncodedText;
  /** The lengths of the lines, not yet decoded. */
  lines?: Buffer;
  map?: { readonly status: MapStatus; readonly location: string; readonly content: EncodedText };
  /** What a limit kept out of the stream, as flags of `LeftOut`, and a hash of the text or 0. */
  leftOut?: { readonly what: number; readonly hash: number };
  /** Set if the script's file has other lines: flags of `OnDisk`, and the lengths of those lines, not yet decoded. */
  onDisk?: { readonly flags: number; readonly lines: Buffer };
  readonly originals: Map<string, EncodedText>;
}

export interface DecodedFunction {
  readonly kind: FunctionKind;
  readonly script: number;
  readonly name: string;
  readonly start: RecordedPosition | undefined;
  readonly end: RecordedPosition | undefined;
  readonly library: string;
}

export interface DecodedFrame {
  readonly function: number;
  readonly precision: Precision;
  readonly awaiting: boolean;
  readonly position: RecordedPosition | undefined;
  /** Never in a file. The reader adds it to the frames that it places from the source. */
  readonly reading?: SourceReading;
}

function readTiming(body: ByteReader): Timing {
  return {
    cpuClockStepMicros: body.uint(),
    signalDelays: new Array<number>(SIGNAL_DELAY_BINS).fill(0).map(() => body.uint()),
  };
}

function readUsage(body: ByteReader): Usage {
  const totals = Object.fromEntries(USAGE_FIELDS.map((field) => [field, body.uint()])) as unknown as Usage;
  return body.remaining > 0 ? { ...totals, longestPauseMicros: body.uint() } : totals;
}

/** One stream's records, with every reference checked. References are the stream's own ids, from 1. */
export class DecodedStream {
  readonly id: string;
  readonly description: string;
  readonly scripts: DecodedScript[] = [];
  readonly functions: DecodedFunction[] = [];
  readonly frames: DecodedFrame[] = [];
  /** By a stack's id minus one: the id of its parent or 0, and that of its frame. Later steps may replace both. */
  stackParents: Int32Array = new Int32Array(0);
  stackFrames: Int32Array = new Int32Array(0);
  /** By the id of a function: the frame ids of its module, and of the import that led there or 0. */
  readonly imports = new Map<number, { readonly module: number; readonly site: number }>();
  readonly labelSets: LabelSet[] = [];
  readonly spans = new DecodedSpans(this.labelSets);
  readonly samples: SampleTable;
  readonly calls: DecodedCalls;
  readonly memory: DecodedMemory;
  readonly tests = new DecodedTests();
  readonly pool: PoolWork | undefined;
  readonly notices: string[] = [];
  timing: Timing | undefined;
  /** The records of counts and targets, which side-streams.ts decodes. */
  readonly sideRecords: RecordBody[] = [];
  /** Each usage record, with the fields of the records that go with it. */
  readonly usages: Usage[] = [];
  endMicros: number | null = null;
  /**
   * For each frame id, the frame of the last stack that was defined under it. Index 0 is for roots. A stacks record
   * writes frame id 0 to repeat this callee.
   */
  readonly #lastCallee = [0];
  /** While records are read, the two columns of stacks have spare rows after this many. */
  #stackCount = 0;
  readonly #batches: SampleBatch[] = [];
  readonly #pool = new DecodedPool();

  constructor(
    { id, payloads }: ChunkedStream,
    readonly input: string,
    store = new SampleStore(),
  ) {
    const records = recordsOf(payloads, input);
    const first = records.next();
    if (first.done || first.value.type !== RecordType.stream) {
      throw damaged(input, 'a stream does not begin with its description');
    }
    this.id = id;
    this.calls = new DecodedCalls(input);
    this.memory = new DecodedMemory(input);
    this.description = first.value.body.text();
    for (const { type, body } of records) this.#read(type, body);
    this.stackParents = this.stackParents.subarray(0, this.#stackCount);
    this.stackFrames = this.stackFrames.subarray(0, this.#stackCount);
    this.samples = decodeSamples(this.#batches, input, store);
    this.pool = this.#pool.finish();
  }

  #read(type: number, body: ByteReader): void {
    switch (type) {
      case RecordType.stream:
        throw damaged(this.input, 'a stream has two descriptions');
      case RecordType.script:
        this.#readScript(body);
        break;
      case RecordType.source:
        this.#script(body).source = body.encodedText();
        break;
      case RecordType.lines:
        this.#script(body).lines = body.take(body.remaining);
        break;
      case RecordType.sourceMap:
        this.#script(body).map = {
          status: this.#known(body, 'source map status', MapStatus.unreadable) as MapStatus,
          location: body.text(),
          content: body.encodedText(),
        };
        break;
      case RecordType.original:
        this.#script(body).originals.set(body.text(), body.encodedText());
        break;
      case RecordType.leftOut:
        this.#script(body).leftOut = { what: body.uint(), hash: body.uint() };
        break;
      case RecordType.onDisk:
        this.#script(body).onDisk = { flags: body.uint(), lines: body.take(body.remaining) };
        break;
      case RecordType.function:
        this.#readFunction(body);
        break;
      case RecordType.frame:
        this.#readFrame(body);
        break;
      case RecordType.stacks:
        this.#readStacks(body);
        break;
      case RecordType.samples:
        this.#batches.push({ body, stacks: this.#stackCount, labelSets: this.labelSets.length });
        break;
      case RecordType.poolWork:
        this.#pool.read(body, this.#stackCount, this.labelSets.length);
        break;
      case RecordType.signs:
        if (this.#batches.length === 0) throw damaged(this.input, 'signs come before any sample');
        this.#batches.at(-1)!.signs = body;
        break;
      case RecordType.labels:
        checkCount(this.input, 'labelSets', this.labelSets.push(readLabelSet(body)) - this.spans.count);
        break;
      case RecordType.end:
        this.endMicros = body.uint();
        break;
      case RecordType.usage:
        this.usages.push(readUsage(body));
        break;
      case RecordType.survivors:
      case RecordType.helpers:
        this.#addToUsage(body, type === RecordType.helpers ? HELPER_FIELDS : SURVIVOR_FIELDS);
        break;
      case RecordType.poolTime:
        this.#addToUsage(body, POOL_FIELDS);
        break;
      case RecordType.timing:
        this.timing = readTiming(body);
        break;
      case RecordType.notice:
        body.uint();
        this.notices.push(body.text());
        break;
      case RecordType.import:
        this.#readImport(body);
        break;
      case RecordType.counts:
      case RecordType.target:
        this.sideRecords.push({ type, body });
        break;
      default:
        if (this.calls.read(type, body, this.#stackCount)) break;
        if (this.memory.read(type, body, this.#stackCount, this.labelSets.length)) break;
        if (this.tests.read(type, body) || this.spans.read(type, body)) break;
        if (type === 0) throw damaged(this.input, 'a record has type 0');
        if (type < FIRST_SKIPPABLE_RECORD) throw tooNew(this.input, `it holds a record of type ${type}`);
    }
  }

  /**
   * Reads one of an enumeration's values. A larger value than this release knows means that a newer one wrote the
   * file.
   */
  #known(body: ByteReader, what: string, largest: number): number {
    const value = body.uint();
    if (value > largest) throw tooNew(this.input, `it holds an unknown ${what} (${value})`);
    return value;
  }

  #addToUsage(body: ByteReader, fields: readonly (keyof Usage)[]): void {
    const usage: Partial<Record<keyof Usage, number>> = this.usages.at(-1) ?? {};
    for (const field of fields) if (body.remaining > 0) usage[field] = body.uint();
  }

  #script(body: ByteReader): DecodedScript {
    return this.scripts[body.id('script', this.scripts.length) - 1];
  }

  #readScript(body: ByteReader): void {
    const count = this.scripts.push({
      name: body.text(),
      sourceUrl: body.text(),
      lineOffset: body.int(),
      columnOffset: body.int(),
      isEval: this.#known(body, 'script origin', 1) === 1,
      evalFunction: body.optionalId('function', this.functions.length),
      originals: new Map(),
    });
    checkCount(this.input, 'scripts', count);
  }

  #readFunction(body: ByteReader): void {
    const count = this.functions.push({
      kind: this.#known(body, 'function kind', FunctionKind.unreadable) as FunctionKind,
      script: body.optionalId('script', this.scripts.length),
      name: body.text(),
      start: body.position(),
      end: body.position(),
      library: body.text(),
    });
    if (count > LIMITS.functions) checkCount(this.input, 'functions', count);
  }

  #readFrame(body: ByteReader): void {
    const id = body.id('function', this.functions.length);
    const flags = this.#known(body, 'frame flag', 2 * AWAITING_FLAG - 1);
    const count = this.frames.push({
      function: id,
      precision: (flags % AWAITING_FLAG) as Precision,
      awaiting: flags >= AWAITING_FLAG,
      position: body.position(),
    });
    if (count > LIMITS.frames) checkCount(this.input, 'frames', count);
    this.#lastCallee.push(0);
  }

  #readImport(body: ByteReader): void {
    const fn = body.id('function', this.functions.length);
    const module = body.id('frame', this.frames.length);
    const site = body.optionalId('frame', this.frames.length);
    // Copies of a module whose URLs differ only in their queries have one name. The first counts.
    if (!this.imports.has(fn)) this.imports.set(fn, { module, site });
  }

  #reserveStacks(count: number): void {
    if (count <= this.stackFrames.length) return;
    const { stackParents, stackFrames } = this;
    const size = Math.max(count, 2 * stackFrames.length);
    (this.stackParents = new Int32Array(size)).set(stackParents);
    (this.stackFrames = new Int32Array(size)).set(stackFrames);
  }

  #readStacks(body: ByteReader): void {
    // Each stack takes a byte or more.
    this.#reserveStacks(Math.min(this.#stackCount + body.remaining, LIMITS.stacks));
    while (body.remaining > 0) this.#readRunOfStacks(body);
  }

  #readRunOfStacks(body: ByteReader): void {
    const { stackParents, stackFrames } = this;
    let parent = body.optionalId('stack', this.#stackCount);
    const count = body.uint();
    if (count > body.remaining) throw damaged(this.input, 'a run of stacks is longer than its record');
    const total = this.#stackCount + count;
    if (total > LIMITS.stacks) checkCount(this.input, 'stacks', total);
    for (let row = this.#stackCount; row < total; parent = ++row) {
      const caller = parent === 0 ? 0 : stackFrames[parent - 1];
      const frame = body.optionalId('frame', this.frames.length) || this.#lastCallee[caller];
      if (frame === 0) throw damaged(this.input, 'a stack repeats a callee where there has been none');
      stackFrames[row] = this.#lastCallee[caller] = frame;
      stackParents[row] = parent;
    }
    this.#stackCount = total;
  }
}
