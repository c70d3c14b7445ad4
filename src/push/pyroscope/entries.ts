// Names the stacks and labels of one part, and groups them within Pyroscope's default limits.
import type { Exported } from '../../formats/export/exported';
import type { PprofFrame } from '../../formats/export/pprof';
import { tagged } from '../../profile/frame-labels';
import { NONE } from '../../profile/model';
import { interned } from '../../wire/v8-stacks';
import { type LabelPairs, nameFile, nameFrame, nameLabels } from './names';

/** Pyroscope's default limits on the samples in one profile, and on the depth of a stack. */
const MOST_ENTRIES = 16_000;
const DEEPEST_STACK = 1000;
/**
 * The size of a request before gzip. Pyroscope allows 4 MiB, but a request over its rate limiter's burst of 2 MB can
 * never pass.
 */
const MOST_BYTES = 2 ** 20;
/** Upper bounds on what protobuf adds to an entry, a frame of it, a label of it, and a function with its location. */
const BYTES = { entry: 28, frame: 3, label: 12, function: 56 };

/** A distinct stack with a distinct number from `Exported.tags`. */
export interface Entry {
  readonly stack: number;
  readonly tags: number;
}

export interface NamedFrame extends PprofFrame {
  /** An upper bound on what it adds to a request. */
  readonly bytes: number;
}

const bytesOf = (...texts: string[]) => texts.reduce((sum, text) => sum + Buffer.byteLength(text) + 3, 0);

export class Entries {
  /** The stack of the one frame that stands for what was left out. */
  readonly omittedStack: number;
  readonly #frames: NamedFrame[] = [];
  readonly #labels: LabelPairs[] = [];
  readonly #files = new Map<string, string>();

  constructor(
    readonly exported: Exported,
    private readonly seriesLabels: LabelPairs,
  ) {
    this.omittedStack = exported.withLabelFrame(NONE, tagged('omitted'));
  }

  /** Fills groups with entries, in order, and starts a new group at either limit. */
  grouped<One extends Entry>(entries: readonly One[]): One[][] {
    const groups: One[][] = [];
    let known = new Set<NamedFrame | LabelPairs>();
    let bytes = Infinity;
    const cost = (frames: NamedFrame[], labels: LabelPairs) => {
      let sum = BYTES.entry + BYTES.frame * frames.length + BYTES.label * labels.length;
      if (!known.has(labels)) sum += bytesOf(...labels.flat());
      known.add(labels);
      for (const frame of frames) {
        if (!known.has(frame)) sum += frame.bytes;
        known.add(frame);
      }
      return sum;
    };
    for (const entry of entries) {
      const [frames, labels] = [this.framesOf(entry), this.labelsOf(entry)];
      bytes += cost(frames, labels);
      if (bytes > MOST_BYTES || groups[groups.length - 1].length === MOST_ENTRIES) {
        groups.push([]);
        known = new Set();
        bytes = cost(frames, labels);
      }
      groups[groups.length - 1].push(entry);
    }
    return groups;
  }

  /**
   * Outermost first. A stack that is too deep loses its middle, with a mark. Pyroscope would drop its innermost
   * frames without one.
   */
  framesOf({ stack }: Entry): NamedFrame[] {
    const frames = this.exported.framesOf(stack);
    if (frames.length > DEEPEST_STACK) {
      frames.splice(
        DEEPEST_STACK / 2,
        frames.length - DEEPEST_STACK + 1,
        ...this.exported.framesOf(this.omittedStack),
      );
    }
    return frames.map((index) => (this.#frames[index] ??= this.#name(index)));
  }

  labelsOf({ tags }: Entry): LabelPairs {
    return (this.#labels[tags] ??= nameLabels(
      this.exported.tags.labelsOf(tags),
      this.seriesLabels,
      this.exported.tags.spanLabelsOf(tags),
    ));
  }

  #name(index: number): NamedFrame {
    const frame = this.exported.frames[index];
    const { cwd } = this.exported.data.streams[0];
    const file = interned(this.#files, frame.file, () => nameFile(frame.file, cwd));
    const name = nameFrame(frame, file);
    const { line, start } = frame;
    return { name, file, line, column: 0, start, bytes: BYTES.function + bytesOf(name, file) };
  }
}
