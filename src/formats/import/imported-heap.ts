import type { MemoryMetric } from '../../profile/memory';
import { MemoryWriter } from '../../wire/memory-writer';
import { checkLimit } from './checks';
import type { ImportedNames } from './imported-names';
import { ImportedStream, type ImportFacts } from './imported-stream';

interface HeapFacts extends Pick<ImportFacts, 'format' | 'threadId' | 'startedAt' | 'title'> {
  /** What the file measures, with its default first. */
  readonly metrics: readonly MemoryMetric[];
  /** The mean bytes between samples, if the file tells. */
  readonly gap: number | undefined;
}

interface HeapSum {
  readonly stack: number;
  readonly bytes: number;
  readonly objects?: number;
  readonly type?: string;
}

const LARGEST_GAP = 2 ** 40;

/** Writes another tool's sums of bytes as a stream that has allocations and no samples of time. */
export class ImportedHeap {
  readonly stream: ImportedStream;
  readonly #memory: MemoryWriter;
  #bytes = 0;

  constructor(
    private readonly input: string,
    { gap = 0, ...facts }: HeapFacts,
    names?: ImportedNames,
  ) {
    const hasGap = gap >= 1 && gap <= LARGEST_GAP;
    this.stream = new ImportedStream(
      input,
      { ...facts, memoryGap: hasGap ? Math.round(gap) : 1, unknown: hasGap ? ['idle'] : ['idle', 'counts'] },
      names,
    );
    this.#memory = new MemoryWriter(this.stream.writer);
  }

  /** A sum counts for one metric only: allocated bytes die at once, and bytes in use were born before the stream. */
  add(metric: MemoryMetric, { bytes, objects = 0, ...rest }: HeapSum): void {
    const size = Math.round(bytes);
    if (size === 0) return;
    checkLimit(this.input, 'bytes', (this.#bytes += size));
    this.#memory.allocation({
      ...rest,
      size,
      objects: Math.min(size, Math.ceil(objects)),
      bornMicros: 0,
      ...(metric === 'allocated' ? { diedMicros: 0 } : { carried: true }),
    });
  }
}
