// speedscope's own JSON, as its file-format-schema.json defines it.
import * as v from 'valibot';
import type { SampleLeaf } from '../../wire/v8-stacks';
import { notAProfile, unsupported } from '../refusals';
import { withoutShortPosition } from '../site-labels';
import * as checks from './checks';
import { frameOfLabel } from './folded';
import { ImportedHeap } from './imported-heap';
import { ImportedNames } from './imported-names';
import {
  type FrameId,
  idleUnless,
  type ImportedFrame,
  ImportedStream,
  isUsablePeriod,
  MICROS_PER_UNIT,
  NO_STACK,
  PARTS_PER_UNIT,
} from './imported-stream';

const { checkLimit, coordinate, finite, malformed, natural, numbers, optionalText } = checks;

const FORMAT = 'as a speedscope file';
/** How far from a whole number of periods a weight may be, from rounding alone. */
const TOLERANCE = 1e-6;

const common = {
  name: optionalText,
  unit: v.picklist(['none', 'bytes', ...MICROS_PER_UNIT.keys()]),
  profiler: checks.exportNote,
};
const Sampled = v.object({
  type: v.literal('sampled'),
  samples: v.array(numbers),
  weights: numbers,
  ...common,
});
const Evented = v.object({
  type: v.literal('evented'),
  events: v.array(v.object({ type: v.picklist(['O', 'C']), at: finite, frame: natural })),
  ...common,
});
const Frame = v.object({ name: v.string(), file: optionalText, line: coordinate, col: coordinate });
const File = v.object({
  shared: v.object({ frames: v.array(Frame) }),
  profiles: v.array(v.variant('type', [Sampled, Evented])),
});
type Sampled = v.InferOutput<typeof Sampled>;
type Evented = v.InferOutput<typeof Evented>;

function toFrame({ name, file, line, col: column }: v.InferOutput<typeof Frame>): ImportedFrame {
  if (file === '') return frameOfLabel(name);
  return { name: withoutShortPosition(name, { file, line, column }), file, line, column };
}

/** The weight of one sample, if the weights are counts of samples and not measured lengths of time. */
function weightOfOneSample({ weights, unit, profiler }: Sampled): number | undefined {
  let one = profiler?.period ?? 1;
  if (unit !== 'none' && profiler?.period === undefined) {
    one = weights.reduce((least, weight) => (weight > 0 ? Math.min(least, weight) : least), Infinity);
    if (2 * weights.filter((weight) => weight === one).length <= weights.length) return undefined;
  }
  const isWhole = (weight: number) => Math.abs(weight / one - Math.round(weight / one)) < TOLERANCE;
  const micros = MICROS_PER_UNIT.get(unit);
  return weights.every(isWhole) && (!micros || isUsablePeriod(one * micros)) ? one : undefined;
}

/** Each stretch of a profile, with its stack and its length in the profile's unit. */
function* stretches(
  profile: Sampled | Evented,
  stream: ImportedStream,
  shared: readonly ImportedFrame[],
  input: string,
): Generator<[SampleLeaf, number]> {
  const refuse = (fault: string) => malformed(input, FORMAT, fault);
  const written = new Map<number, FrameId>();
  const frameAt = (index: number): FrameId => {
    if (!(index in shared)) throw refuse(`it uses frame ${index}, which is not in the file`);
    if (!written.has(index)) written.set(index, stream.frame(shared[index]));
    return written.get(index)!;
  };
  if (profile.type === 'sampled') {
    const { samples, weights } = profile;
    if (samples.length !== weights.length)
      throw refuse(`it has ${samples.length} samples, but ${weights.length} weights`);
    for (const [row, frames] of samples.entries()) {
      if (weights[row] < 0) throw refuse(`sample ${row} has a negative weight`);
      yield [stream.stack(frames.map(frameAt)), weights[row]];
    }
    return;
  }
  const open: { frame: number; leaf: SampleLeaf }[] = [];
  let before = -Infinity;
  for (const [row, { type, at, frame }] of profile.events.entries()) {
    if (at < before) throw refuse(`event ${row} is earlier than the one before it`);
    const top = open.at(-1);
    if (top) yield [top.leaf, at - before];
    before = at;
    if (type === 'O') {
      const leaf = stream.extend(top?.leaf ?? NO_STACK, frameAt(frame));
      checkLimit(input, 'frames in a stack', open.push({ frame, leaf }));
    } else if (open.pop()?.frame !== frame) {
      throw refuse(`event ${row} closes a frame that is not the innermost open one`);
    }
  }
  if (open.length > 0) throw refuse('a frame is opened and never closed');
}

/** Only our own exports say what their bytes are. */
function importBytes(
  profile: Sampled | Evented,
  frames: readonly ImportedFrame[],
  input: string,
  threadId: number,
  names: ImportedNames,
): Uint8Array {
  const { metric, gap } = profile.profiler ?? {};
  if (!metric) {
    throw unsupported(
      input,
      'a speedscope heap profile',
      'It does not say whether its bytes were allocated or are in use. Give the file that it was made from.',
    );
  }
  const facts = { format: 'speedscope', metrics: [metric], gap, threadId, title: profile.name } as const;
  const heap = new ImportedHeap(input, facts, names);
  for (const [{ stack }, bytes] of stretches(profile, heap.stream, frames, input))
    heap.add(metric, { stack, bytes });
  return heap.stream.finish();
}

export function importSpeedscope(json: unknown, input: string): Uint8Array[] {
  const file = checks.parseShape(File, json, input, FORMAT);
  checkLimit(input, 'profiles', file.profiles.length);
  const frames = file.shared.frames.map(toFrame);
  const idle = idleUnless(frames.map((frame) => frame.name));
  if (file.profiles.length === 0) throw notAProfile(input, 'it is a speedscope file that lists no profile');

  const names = new ImportedNames();
  return file.profiles.map((profile, threadId) => {
    if (profile.unit === 'bytes') return importBytes(profile, frames, input, threadId, names);
    const micros = MICROS_PER_UNIT.get(profile.unit);
    const one = profile.type === 'sampled' ? weightOfOneSample(profile) : undefined;
    const scale = one ? 1 / one : (micros ?? PARTS_PER_UNIT);
    const stream = new ImportedStream(
      input,
      {
        format: 'speedscope',
        periodMicros: micros && (one ? one * micros : 1),
        unknown: [...(profile.profiler?.unknown ?? []), ...idle, ...(one ? [] : (['counts'] as const))],
        threadId,
        title: profile.name,
      },
      names,
    );
    // The running total is rounded, and not each length, so that very short stretches still add up.
    let total = 0;
    for (const [leaf, length] of stretches(profile, stream, frames, input)) {
      const before = Math.round(total);
      checkLimit(input, 'microseconds', (total += length * scale));
      stream.sample(leaf, Math.round(total) - before);
    }
    return stream.finish();
  });
}
