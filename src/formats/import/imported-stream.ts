import { type ClassifiedFrame, classifyLabel } from '../../profile/frame-labels';
import type { MetricName } from '../../profile/memory';
import type { Clock, ImportFormat, Unknown } from '../../profile/model';
import { BUSY_KINDS, FunctionKind, Precision, SampleKind } from '../../profile/records';
import { withoutSecrets } from '../../wire/script-names';
import { StreamWriter } from '../../wire/stream-writer';
import { interned, type SampleLeaf } from '../../wire/v8-stacks';
import { nameWithoutSecrets } from '../../wire/without-text';
import { checkCount } from '../refusals';
import { ANONYMOUS, type FilePosition } from '../site-labels';
import { checkLimit } from './checks';
import { ImportedNames } from './imported-names';

export interface ImportFacts {
  readonly format: ImportFormat;
  /** What one sample stands for. Left out if the file does not say. */
  readonly periodMicros?: number;
  readonly unknown: readonly Unknown[];
  /** Whether the file says when each sample was taken. */
  readonly hasTimes?: boolean;
  /** Whether the text of some script will be written. */
  readonly hasSources?: boolean;
  readonly clock?: Clock;
  /** These four are as in StreamDescription. */
  readonly sampleWeight?: number;
  readonly columnOf?: string;
  readonly memoryGap?: number;
  readonly metrics?: readonly MetricName[];
  readonly pid?: number;
  readonly threadId?: number;
  readonly startedAt?: number;
  readonly title?: string;
}

export interface ImportedFrame extends Partial<FilePosition> {
  readonly name: string;
  readonly startLine?: number;
  /** The frame's kind, if the file gives it. By default it is worked out from the name. */
  readonly classified?: ClassifiedFrame;
}

/** A frame that has been written. */
export interface FrameId {
  readonly id: number;
  readonly kind: SampleKind;
}

/** Used when the file gives no period, because every stream needs a rate. Reports show no times for such a stream. */
const NOMINAL_PERIOD_MICROS = 1000;
const LONGEST_PERIOD_MICROS = 1e9;
/** Weights are whole numbers, so fractional ones of no known unit are counted in thousandths. */
export const PARTS_PER_UNIT = 1000;
export const NO_STACK: SampleLeaf = { kind: SampleKind.javascript, stack: 0 };

export function isUsablePeriod(micros: number | undefined): micros is number {
  return micros !== undefined && micros >= 1 && micros <= LONGEST_PERIOD_MICROS;
}

/** Writes one thread of another tool's file as a stream of our own format, so that the usual reader can load it. */
export class ImportedStream {
  readonly writer: StreamWriter;
  readonly periodMicros: number;
  readonly #microsPerWeight: number;
  readonly #scripts = new Map<string, number>();
  readonly #functions = new Map<string, number>();
  readonly #frames = new Map<string, number>();
  #timeMicros = 0;
  #instants = 0;

  constructor(
    private readonly input: string,
    facts: ImportFacts,
    /** Shared by a file's streams. */
    private readonly names = new ImportedNames(),
  ) {
    const { format, periodMicros, unknown, hasTimes, clock, sampleWeight, columnOf, title } = facts;
    const { pid = 0, threadId = 0, startedAt = 0, memoryGap, metrics } = facts;
    const hasPeriod = isUsablePeriod(periodMicros);
    this.periodMicros = hasPeriod ? periodMicros : NOMINAL_PERIOD_MICROS;
    this.#microsPerWeight = this.periodMicros / (sampleWeight ?? 1);
    this.writer = new StreamWriter(
      JSON.stringify({
        engine: format,
        rate: 1e6 / this.periodMicros,
        unknown: [...new Set([...unknown, ...(hasPeriod ? [] : ['rate']), ...(hasTimes ? [] : ['times'])])],
        sources: facts.hasSources ?? false,
        pid,
        clock,
        sampleWeight,
        columnOf,
        memoryGap,
        metrics,
        threadId,
        startedAt,
        main: title && withoutSecrets(title),
      }),
    );
  }

  script(name: string): number {
    return interned(this.#scripts, name, () => this.writer.script({ name: this.names.file(name) }));
  }

  frame({ name: label, file = '', line = 0, column = 0, startLine = 0, classified }: ImportedFrame): FrameId {
    checkLimit(
      this.input,
      'characters in the names of frames',
      (this.names.characters += label.length + file.length),
    );
    const { name, kind, sampleKind } = classified ??
      classifyLabel(label) ?? {
        name: label === ANONYMOUS ? '' : label,
        kind: FunctionKind.javascript,
        sampleKind: SampleKind.javascript,
      };
    const isScript = kind === FunctionKind.javascript;
    const script = isScript && file !== '' ? this.script(file) : undefined;
    const start = script && startLine > 0 ? { line: startLine, column: 0 } : undefined;
    const position = script && line > 0 ? { line, column: Math.max(0, column) } : undefined;
    const fn = interned(this.#functions, JSON.stringify([kind, name, file, start?.line]), () =>
      this.writer.function({
        name: nameWithoutSecrets(kind, name),
        kind,
        script,
        start,
        library: isScript ? '' : this.names.file(file),
      }),
    );
    const precision = position ? Precision.approximate : Precision.none;
    const id = interned(this.#frames, `${fn} ${position?.line} ${position?.column}`, () =>
      this.writer.frame({ function: fn, position, precision }),
    );
    checkLimit(this.input, 'distinct frames', id);
    return { id, kind: sampleKind };
  }

  /** The stack that adds a frame under another. */
  extend(caller: SampleLeaf, { id, kind }: FrameId): SampleLeaf {
    if (kind >= BUSY_KINDS) return { kind, stack: caller.stack };
    const stack = this.writer.stack(caller.stack, id);
    checkLimit(this.input, 'distinct stacks', stack);
    return { kind, stack };
  }

  /** Outermost first. */
  stack(frames: readonly FrameId[]): SampleLeaf {
    checkLimit(this.input, 'frames in a stack', frames.length);
    return frames.reduce((caller, frame) => this.extend(caller, frame), NO_STACK);
  }

  /** Without a time, the sample follows the one before. */
  sample({ kind, stack }: SampleLeaf, weight: number, timeMicros = this.#timeMicros): void {
    if (weight === 0) return;
    checkCount(this.input, 'instants', (this.#instants += weight));
    this.#timeMicros = timeMicros + weight * this.#microsPerWeight;
    checkLimit(this.input, 'microseconds', this.#timeMicros);
    const spanMicros = (weight - 1) * this.#microsPerWeight;
    this.writer.sample({ kind, stack: kind < BUSY_KINDS ? stack : 0, weight, timeMicros, spanMicros });
  }

  /** The stream as one chunk. */
  finish(durationMicros = 0): Uint8Array {
    checkLimit(this.input, 'microseconds', durationMicros);
    this.writer.end(Math.max(durationMicros, this.#timeMicros));
    return this.writer.flush();
  }
}

/** Lists idle time as unknown unless some frame is labelled idle, since the other tool may have left it out. */
export function idleUnless(labels: Iterable<string>): Unknown[] {
  for (const label of labels) if (classifyLabel(label)?.sampleKind === SampleKind.idle) return [];
  return ['idle'];
}

export const MICROS_PER_UNIT: ReadonlyMap<string, number> = new Map([
  ['nanoseconds', 1e-3],
  ['microseconds', 1],
  ['milliseconds', 1e3],
  ['seconds', 1e6],
]);
