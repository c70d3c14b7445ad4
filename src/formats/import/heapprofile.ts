// V8's .heapprofile: a call tree with the estimated bytes of each node, and usually the samples behind them.
import * as v from 'valibot';
import { V8Stacks } from '../../wire/v8-stacks';
import * as checks from './checks';
import { ImportedHeap } from './imported-heap';
import { flatten, toTree, UNKNOWN_SCRIPT } from './v8-tree';

const { amount, integer } = checks;

const FORMAT = 'as a .heapprofile';

const Sample = v.object({ size: amount, nodeId: integer, isLive: v.optional(v.boolean()) });
const File = v.object({
  head: v.unknown(),
  samples: v.nullish(v.array(Sample), []),
  profiler: checks.exportNote,
});
type Sample = v.InferOutput<typeof Sample>;

/** The file does not give the mean gap. But a sample stands for at least one gap, and that of a small object for just one. */
function gapOf(samples: readonly Sample[]): number | undefined {
  const least = samples.reduce((least, { size }) => (size > 0 ? Math.min(least, size) : least), Infinity);
  return least < Infinity ? least : undefined;
}

/** For each node that has samples, the share of its bytes that are alive. */
function liveShares(samples: readonly Sample[]): (node: number) => number {
  const sums = new Map<number, { live: number; all: number }>();
  for (const { nodeId, size, isLive } of samples) {
    const { live, all } = sums.get(nodeId) ?? { live: 0, all: 0 };
    sums.set(nodeId, { live: live + (isLive === false ? 0 : size), all: all + size });
  }
  return (node) => {
    const sum = sums.get(node);
    return sum?.all ? sum.live / sum.all : 1;
  };
}

export function importHeapProfile(json: unknown, input: string): Uint8Array[] {
  const { head, samples, profiler: note } = checks.parseShape(File, json, input, FORMAT);
  const nodes = flatten(head, input, FORMAT);
  const tree = toTree(nodes, input, FORMAT);
  // Only `v8.startHeapProfile` says which samples are alive.
  const listsDead = samples.some(({ isLive }) => isLive === false);
  const metric = note?.metric ?? (listsDead ? 'allocated' : 'retained');
  const heap = new ImportedHeap(input, {
    format: 'heapprofile',
    metrics: listsDead ? ['allocated', 'retained'] : [metric],
    gap: note ? note.gap : gapOf(samples),
  });
  const tell = (notice: string) => heap.stream.writer.notice(0, notice);
  if (!note) {
    tell(
      "V8's heap sampler names only functions: a site is a whole function, shown at its start, with all that was inlined into it. Buffers are missing.",
    );
  }
  if (listsDead) tell('"allocated" counts only those collected objects that V8 was asked to include.');
  else if (!note && samples.some(({ isLive }) => isLive === undefined))
    tell(
      'Its bytes are taken as in use. If it was recorded to include collected objects, they are those allocated.',
    );

  const leafOf = new V8Stacks(heap.stream.writer, ({ url, scriptId }) =>
    scriptId === UNKNOWN_SCRIPT ? undefined : heap.stream.script(url || `[script ${scriptId}]`),
  ).leavesOf(tree, true);
  const liveShareOf = liveShares(samples);
  for (const { id, selfSize, selfCount } of nodes) {
    if (selfSize === undefined) throw checks.malformed(input, FORMAT, 'a node has no "selfSize"');
    const { stack } = leafOf(id);
    heap.add(metric, { stack, bytes: selfSize, objects: selfCount });
    if (!listsDead) continue;
    const share = liveShareOf(id);
    heap.add('retained', { stack, bytes: selfSize * share, objects: selfCount && selfCount * share });
  }
  return [heap.stream.finish()];
}
