// Writes what V8's profiler recorded of one thread as a stream. Both a .cpuprofile and a trace hold such recordings.
import { count, percent } from '../../base/numbers';
import { groupBy } from '../../base/sums';
import type { Unknown } from '../../profile/model';
import { BUSY_KINDS, MapStatus, SampleKind } from '../../profile/records';
import { endsInMapComment } from '../../sources/saved-map';
import { shownName } from '../../wire/script-names';
import type { V8Node } from '../../wire/v8-profile';
import { classifyNode, type SampleLeaf, V8Stacks } from '../../wire/v8-stacks';
import { checkCount } from '../refusals';
import { checkLimit, malformed } from './checks';
import type { ImportedNames } from './imported-names';
import { ImportedStream, type ImportFacts, NO_STACK } from './imported-stream';
import type { LocalSources } from './local-sources';
import { SampleTiming } from './v8-timing';
import { type FlatNode, toTree, UNKNOWN_SCRIPT } from './v8-tree';

export interface V8Recording {
  readonly nodes: readonly FlatNode[];
  /** The innermost node of each sample. If there are none, the nodes' hit counts are used. */
  readonly samples: readonly number[];
  /** Each sample's time since the start. Empty if the file has none. */
  readonly times: Float64Array;
  /** Each sample's line, or 0. Without them, the nodes' position ticks are used. */
  readonly lines?: readonly number[];
  /** On the file's own clock. */
  readonly startMicros: number;
  readonly durationMicros: number;
  /** Only our own exports have this. */
  readonly exportNote?: { readonly unknown: readonly Unknown[]; readonly period?: number };
}

interface Context extends Pick<ImportFacts, 'format' | 'pid' | 'threadId' | 'startedAt' | 'title'> {
  readonly names?: ImportedNames;
  readonly sources?: LocalSources;
  /** Whether the file shows in another way that the thread had nothing to do, at a time on the file's clock. */
  readonly isIdleAt?: (micros: number) => boolean;
  readonly notices?: readonly string[];
}

/** V8's name for any time outside JavaScript. That includes waiting, unless the embedder tells V8 when it waits. */
const PROGRAM = '(program)';
/** With less of that than this share, it does not matter whether some of it was waiting. */
const SMALL_PROGRAM_SHARE = 0.05;
/** Completes "the source map was not used, as". */
const NO_MAPS = 'an imported profile has no maps';
const IDLE: SampleLeaf = { kind: SampleKind.idle, stack: 0 };

/** Turns deltas into times since the start. */
export function timesOfDeltas(deltas: readonly number[]): Float64Array {
  let elapsed = 0;
  return Float64Array.from(deltas, (delta) => (elapsed += delta));
}

/** Where hit counts disagree with the samples, the samples are right: V8 counts some ticks that it does not keep. */
function sampledIds({ nodes, samples }: V8Recording, input: string): readonly number[] {
  const total = samples.length || nodes.reduce((sum, node) => sum + (node.hitCount ?? 0), 0);
  checkCount(input, 'samples', total);
  if (samples.length > 0) return samples;
  const ids: number[] = [];
  for (const { id, hitCount } of nodes) for (let left = hitCount ?? 0; left > 0; left--) ids.push(id);
  return ids;
}

/** `format` is for errors, as in "as a trace". */
export function writeV8Recording(
  recording: V8Recording,
  input: string,
  format: string,
  { names, sources, isIdleAt, notices = [], ...facts }: Context,
): Uint8Array {
  const { times, lines, startMicros, durationMicros, exportNote } = recording;
  const tree = toTree(recording.nodes, input, format);
  const byId = new Map(tree.map((node) => [node.id, node]));
  const sampled = sampledIds(recording, input).map((id): V8Node => {
    const node = byId.get(id);
    if (!node) throw malformed(input, format, `a sample is in node ${id}, which is not in the file`);
    return node;
  });
  for (const time of times) checkLimit(input, 'microseconds', Math.abs(time));

  const notBusy = new Set(tree.filter((node) => classifyNode(node).sampleKind >= BUSY_KINDS));
  const isWaiting = (sample: number) =>
    sampled[sample].name === PROGRAM && times.length > 0 && isIdleAt?.(startMicros + times[sample]) === true;
  const isBusy = (sample: number) => !notBusy.has(sampled[sample]) && !isWaiting(sample);
  const programShare = sampled.filter(({ name }) => name === PROGRAM).length / sampled.length;
  const hidesIdle = programShare > SMALL_PROGRAM_SHARE && sampled.every((_, sample) => isBusy(sample));

  // Our own exports space samples evenly, and put one thread after another.
  const timing = times.length > 0 && !exportNote ? new SampleTiming(times) : undefined;
  const unknown = [...(exportNote?.unknown ?? [])];
  if (recording.samples.length === 0) unknown.push('order');
  if (hidesIdle) unknown.push('idle');
  const periodMicros = exportNote?.period ?? timing?.period(isBusy) ?? durationMicros / sampled.length;
  // The nodes of our own exports stand at calls already.
  const scripts = groupBy(exportNote ? [] : tree, ({ url }) => url);
  const texts = [...scripts].flatMap(([url, nodes]) => {
    const text = sources?.textOf(url, nodes, durationMicros);
    return text === undefined ? [] : { url, text };
  });
  const changed = [...scripts.keys()].filter((url) => sources?.hasChanged(url));
  const stream = new ImportedStream(
    input,
    { ...facts, hasTimes: Boolean(timing), periodMicros, unknown, hasSources: texts.length > 0 },
    names,
  );

  const tell = (notice: string) => stream.writer.notice(0, notice);
  notices.forEach(tell);
  if (!exportNote && tree.some(({ column }) => column > 0))
    tell(
      texts.length > 0
        ? 'V8 does not record where calls are made. They are inferred from the files under the current folder, and one that cannot be is shown at the start of its function.'
        : 'V8 does not record where calls are made: a site with a column is a whole function, shown at its start.',
    );
  if (changed.length > 0) {
    const others = changed.length > 1 ? ` and ${count(changed.length - 1)} more` : '';
    tell(
      `No call is inferred in ${shownName(changed[0])}${others}, as the file here is newer than the profile's start or is not the code that ran.`,
    );
  }
  for (const { url, text } of texts) {
    stream.writer.source(stream.script(url), text);
    if (endsInMapComment(text))
      stream.writer.sourceMap(stream.script(url), MapStatus.unreadable, '', NO_MAPS);
  }
  if (hidesIdle)
    tell(
      `The file marks no idle time, so V8's ${PROGRAM}, which has ${percent(programShare)} of a thread's samples, may be mostly waiting.`,
    );

  // Code from `eval` has no URL, and only its id keeps one such script from another.
  const nextLeaf = new V8Stacks(stream.writer, ({ url, scriptId }) =>
    scriptId === UNKNOWN_SCRIPT ? undefined : stream.script(url || `[script ${scriptId}]`),
  ).leavesOf(tree);
  const leaves = sampled.map((node, sample) => {
    if (isWaiting(sample)) return IDLE;
    return node === tree[0] ? NO_STACK : nextLeaf(node.id, lines?.[sample]);
  });
  // While it traces, Chromium adds samples at chosen events. Counting them like the timer's would favour those places.
  if (timing) timing.write(stream, leaves, facts.format === 'trace');
  else for (const leaf of leaves) stream.sample(leaf, 1);
  return stream.finish(durationMicros);
}
