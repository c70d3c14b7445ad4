// V8's .cpuprofile: `Profiler.Profile` of the inspector's protocol, and the nested layout that came before it.
import * as v from 'valibot';
import { span } from '../../base/numbers';
import { SampleKind } from '../../profile/records';
import { nodeFromProtocol, type V8Node } from '../../wire/v8-profile';
import { type SampleLeaf, V8Stacks } from '../../wire/v8-stacks';
import { checkCount } from '../refusals';
import { ImportedStream, NO_STACK } from './imported-stream';
import * as checks from './checks';

const { checkLimit, coordinate, finite, integer, malformed, natural, numbers, optionalText } = checks;

const FORMAT = 'as a .cpuprofile';
/** A gap between samples of more than this many usual gaps is counted as time in which nothing was observed. */
const LONGEST_GAP = 5;

const CallFrame = v.object({
  functionName: optionalText,
  url: optionalText,
  scriptId: v.nullish(v.union([v.string(), v.number()]), 0),
  lineNumber: coordinate,
  columnNumber: coordinate,
});
const counts = {
  hitCount: v.nullish(natural),
  positionTicks: v.nullish(v.array(v.object({ line: coordinate, ticks: natural })), []),
};
const FlatNode = v.object({
  id: integer,
  callFrame: CallFrame,
  children: v.nullish(v.array(integer), () => []),
  parent: v.nullish(integer),
  ...counts,
});
const NestedNode = v.object({
  id: v.nullish(integer),
  ...CallFrame.entries,
  children: v.nullish(v.array(v.unknown()), []),
  ...counts,
});
const File = v.object({
  nodes: v.optional(v.pipe(v.array(FlatNode), v.nonEmpty())),
  head: v.optional(v.unknown()),
  startTime: v.nullish(finite, 0),
  endTime: v.nullish(finite, 0),
  samples: v.nullish(numbers, []),
  timeDeltas: v.nullish(numbers, []),
  timestamps: v.nullish(numbers, []),
  profiler: checks.exportNote,
});
type FlatNode = v.InferOutput<typeof FlatNode>;
type File = v.InferOutput<typeof File>;

/** Converts the nested layout to the flat one. It counts lines and columns from 1 instead of 0, and may have no ids. */
function flatten(head: unknown, input: string): FlatNode[] {
  const nodes: FlatNode[] = [];
  const pending: { value: unknown; parent?: number }[] = [{ value: head }];
  for (let next; (next = pending.pop());) {
    const node = checks.parseShape(NestedNode, next.value, input, FORMAT);
    const id = node.id ?? -1 - nodes.length;
    const callFrame = { ...node, lineNumber: node.lineNumber - 1, columnNumber: node.columnNumber - 1 };
    nodes.push({ ...node, id, callFrame, children: [], parent: next.parent });
    for (const value of node.children) pending.push({ value, parent: id });
  }
  return nodes;
}

/** Checks that the nodes are one tree, whether they name their children or their parents, and puts its root first. */
function toTree(nodes: readonly FlatNode[], input: string): V8Node[] {
  const refuse = (fault: string) => malformed(input, FORMAT, fault);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  if (byId.size < nodes.length) throw refuse('two nodes have the same id');
  const children = new Set<number>();
  for (const node of nodes) {
    for (const child of node.children) {
      if (!byId.has(child)) throw refuse(`node ${node.id} has a child ${child} that is not in the file`);
      if (children.has(child)) throw refuse(`node ${child} has two parents`);
      children.add(child);
    }
  }
  const roots = nodes.filter(({ id, parent }) => {
    const above = children.has(id) || typeof parent !== 'number' ? undefined : byId.get(parent);
    above?.children.push(id);
    return !above && !children.has(id);
  });
  const tree = roots.slice(0, 1).map((node) => ({ node, depth: 0 }));
  for (const { node, depth } of tree) {
    checkLimit(input, 'frames in a stack', depth);
    for (const child of node.children) tree.push({ node: byId.get(child)!, depth: depth + 1 });
  }
  if (tree.length < nodes.length) throw refuse('its nodes do not form one tree');
  return tree.map(({ node: { id, children, callFrame, positionTicks } }) => {
    // Converters leave out the script's id. The URL then stands in for it, so that the frame still counts as
    // JavaScript.
    const scriptId = String(callFrame.scriptId).replace(/^0?$/, () => callFrame.url || '0');
    const onLines = positionTicks.filter(({ ticks }) => ticks > 0);
    return nodeFromProtocol({ id, children, callFrame: { ...callFrame, scriptId }, positionTicks: onLines });
  });
}

/** Each sample's time since the start, or none if the file has none. */
function sampleTimes(file: File, startMicros: number, input: string): Float64Array {
  const { samples, timeDeltas, timestamps } = file;
  const given = timeDeltas.length > 0 ? timeDeltas : timestamps;
  if (given.length > 0 && given.length < samples.length) {
    throw malformed(input, FORMAT, `it has ${samples.length} samples, but times for only ${given.length}`);
  }
  let elapsed = 0;
  return Float64Array.from(given.slice(0, samples.length), (value) => {
    const time = given === timeDeltas ? (elapsed += value) : value - startMicros;
    checkLimit(input, 'microseconds', Math.abs(time));
    return time;
  });
}

function medianGap(sortedTimes: Float64Array): number | undefined {
  const gaps = sortedTimes.subarray(1).map((time, index) => time - sortedTimes[index]);
  return gaps.sort().at(gaps.length >> 1);
}

/** Writes the samples sorted by time. A negative delta makes that differ from their order in the file. */
function writeTimed(
  stream: ImportedStream,
  leaves: readonly SampleLeaf[],
  times: Float64Array,
  hasPeriod: boolean,
): void {
  const order = Array.from(times.keys()).sort((a, b) => times[a] - times[b]);
  const origin = Math.min(0, times[order[0]]);
  let unobservedMicros = 0;
  order.forEach((sample, rank) => {
    const time = times[sample] - origin;
    stream.sample(leaves[sample], 1, time);
    const gap = rank + 1 < order.length ? times[order[rank + 1]] - times[sample] : 0;
    if (!hasPeriod || gap <= LONGEST_GAP * stream.periodMicros) return;
    unobservedMicros += gap;
    stream.sample({ kind: SampleKind.missed, stack: 0 }, Math.floor(gap / stream.periodMicros) - 1);
  });
  if (unobservedMicros === 0) return;
  stream.writer.notice(
    0,
    `${span(unobservedMicros / 1000)} went unobserved, in gaps of over ${LONGEST_GAP} times the usual one between samples. ` +
      'Shares leave that time out.',
  );
}

export function importCpuProfile(json: unknown, input: string): Uint8Array[] {
  const file = checks.parseShape(File, json, input, FORMAT);
  const nodes = file.nodes ?? flatten(file.head, input);
  checkLimit(input, 'distinct frames', nodes.length);
  const tree = toTree(nodes, input);
  // The nested layout gives these two in seconds.
  const [startMicros, endMicros] = [file.startTime, file.endTime].map((time) =>
    file.nodes ? time : 1e6 * time,
  );
  const durationMicros = endMicros > startMicros ? endMicros - startMicros : 0;

  // Where hit counts disagree with the samples, the samples are right: V8 counts some ticks that it does not keep.
  const hasOrder = file.samples.length > 0;
  const total = hasOrder ? file.samples.length : nodes.reduce((sum, node) => sum + (node.hitCount ?? 0), 0);
  checkCount(input, 'samples', total);
  const times = sampleTimes(file, startMicros, input);
  const usualGap = medianGap(times.toSorted());
  const unknown = file.profiler?.unknown ?? [];
  const stream = new ImportedStream(input, {
    format: 'cpuprofile',
    // Our own exports space samples evenly, and put one thread after another.
    hasTimes: times.length > 0 && !file.profiler,
    periodMicros: file.profiler?.period ?? (usualGap || durationMicros / total),
    unknown: hasOrder ? unknown : [...unknown, 'order'],
  });

  if (!file.profiler) {
    stream.writer.notice(
      0,
      'V8 does not record where calls are made: a site with a column is a whole function, shown at its start.',
    );
  }

  // Code from `eval` has no URL, and only its id keeps one such script from another.
  const stacks = new V8Stacks(stream.writer, ({ url, scriptId }) =>
    stream.script(url || `[script ${scriptId}]`),
  );
  const nextLeaf = stacks.leavesOf(tree);
  const ids = new Set(tree.map((node) => node.id));
  const leafOf = (id: number): SampleLeaf => {
    if (!ids.has(id)) throw malformed(input, FORMAT, `a sample is in node ${id}, which is not in the file`);
    return id === tree[0].id ? NO_STACK : nextLeaf(id);
  };
  if (times.length > 0) {
    writeTimed(stream, file.samples.map(leafOf), times, Boolean(usualGap));
  } else if (hasOrder) {
    for (const id of file.samples) stream.sample(leafOf(id), 1);
  } else {
    for (const { id, hitCount } of nodes)
      for (let left = hitCount ?? 0; left > 0; left--) stream.sample(leafOf(id), 1);
  }
  return [stream.finish(durationMicros)];
}
