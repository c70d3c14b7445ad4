// Memory profiles for tests. Stacks and labels are drawn as in drawn.ts.
import type { FullCollection } from '../../src/profile/memory';
import { type AllocationRecord, MemoryWriter } from '../../src/wire/memory-writer';
import type { StreamWriter } from '../../src/wire/stream-writer';
import { drawSamples } from './drawn';

export interface DrawnAllocation extends Partial<Omit<AllocationRecord, 'stack' | 'labelSet'>> {
  /** Such as `main:3 > parse:9:5`. */
  readonly stack: string;
  /** Such as `route=/a,tenant=b`. */
  readonly labels?: string;
  /** How many such allocations were sampled. */
  readonly times?: number;
}

export interface MemoryDrawing {
  /** Each is born at time 0 with 100 bytes unless it says otherwise, and so stands for about one gap. */
  readonly allocations: readonly DrawnAllocation[];
  readonly collections?: readonly (Partial<FullCollection> & { readonly endedMicros: number })[];
  /** Samples of time. */
  readonly samples?: string;
  readonly description?: object;
  readonly sources?: Record<string, string>;
  /** A second by default. Null leaves the stream cut off, as a killed process does. */
  readonly endMicros?: number | null;
}

export const DRAWN_GAP = 250_000;

/** Pass the result to `fileOf`. */
export function drawMemory(drawing: MemoryDrawing): StreamWriter {
  const { samples = '', collections = [], endMicros = 1e6 } = drawing;
  const description = { memoryGap: DRAWN_GAP, ...drawing.description };
  const { writer, stackOf, labelSetOf } = drawSamples(samples, description, drawing.sources);
  const memory = new MemoryWriter(writer);
  for (const { stack, labels, times = 1, ...rest } of drawing.allocations) {
    const ids = { stack: stackOf(stack), labelSet: labels ? labelSetOf(labels) : 0 };
    for (let made = 0; made < times; made++) memory.allocation({ bornMicros: 0, size: 100, ...rest, ...ids });
  }
  for (const collection of collections) {
    const usual = {
      beganMicros: collection.endedMicros,
      heapBytes: 0,
      externalBytes: 0,
      residentBytes: null,
    };
    memory.collection({ ...usual, ...collection });
  }
  if (endMicros !== null) writer.end(endMicros);
  return writer;
}
